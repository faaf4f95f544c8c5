// Where the user is.
#include "analyzer/step/walk.h"

#include "analyzer/step/mistake.h"

#include <algorithm>

namespace breakpath::step {
namespace {

void addMemberNames(const Type& type, std::vector<std::string>& names) {
  if (type.kind != Type::Record) return;
  for (const Type::Member& member : type.members())
    member.name.empty() ? addMemberNames(*member.type, names) : names.push_back(member.name);
}

} // namespace

Walk::Walk(analyzer::RunOptions options, Screen& screen, Interruption& interruption)
    : stage(std::move(options), interruption), screen_(screen), text_(stage.program),
      symbols_(stage, text_), timeline_(stage, tree_) {}

void Walk::requireRunning() const {
  if (timeline_.position() == Timeline::Position::NotStarted)
    throw Mistake("the program is not running; `run` or `start` starts it");
  if (!timeline_.isRunning())
    throw Mistake("the program has ended; `back` steps back, and `run` starts it again");
}

Viewpoint Walk::viewpoint(uint64_t number) {
  requireRunning();
  const interp::State& state = timeline_.state();
  return {stage, symbols_, state, state.frames.size() - 1 - number};
}

const interp::Frame& Walk::frame(uint64_t number) {
  const Viewpoint at = viewpoint(number);
  return *at.state.frames[at.frame];
}

ir::Place Walk::placeOf(uint64_t number) {
  const interp::Frame& at = frame(number);
  if (number == 0 && timeline_.position() == Timeline::Position::AtStatement)
    return stage.placeOf(timeline_.visits().back().statement);
  return timeline_.placeOf(at);
}

ir::FileId Walk::usualFile() {
  if (listing_) return listing_->file;
  if (timeline_.isRunning()) return placeOf(selected_).file;
  return entryFunction().place.file;
}

const ir::Function& Walk::entryFunction() const {
  return *std::ranges::max_element(stage.program.functions, {}, [&](const ir::Function& each) {
    const bool isOwn = stage.isUsers(each);
    return std::tuple(isOwn, each.name == "LLVMFuzzerTestOneInput", each.name == "main");
  });
}

std::vector<std::string> Walk::locationNames() const {
  std::vector<std::string> names;
  for (const ir::Function& function : stage.program.functions) {
    if (!stage.isUsers(function)) continue;
    names.push_back(function.name);
    names.push_back(text_.nameOf(function.place.file) + ":");
  }
  return names;
}

std::vector<std::string> Walk::expressionNames(std::string_view owner) {
  std::vector<std::string> names;
  if (stage.input.findPart(std::string(owner))) return {"length"};
  if (!owner.empty()) {
    const Syntax syntax = parse(owner);
    inspect(viewpoint(), [&](Evaluator& evaluator) {
      const Type& type = *evaluator.evaluate(syntax).type;
      addMemberNames(type.kind == Type::Pointer ? *type.target : type, names);
    });
    return names;
  }
  for (const Variable& variable : symbols_.variablesOf(frame(selected_)))
    names.push_back(variable.name);
  for (const ir::Global& global : stage.program.globals)
    if (global.function == ir::none && !global.name.empty() &&
        stage.program.isUsersOwn(global.place))
      names.push_back(global.name);
  for (const CurrentInput::Part& part : stage.input.parts()) names.push_back(part.name);
  return names;
}

} // namespace breakpath::step
