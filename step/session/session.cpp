// Where the user is.
#include "step/session/session.h"

#include "step/syntax/command_error.h"

#include <algorithm>

namespace breakpath::step {
namespace {

void addMemberNames(const Type& type, std::vector<std::string>& names) {
  if (type.kind != Type::Record) return;
  for (const Type::Member& member : type.members())
    member.name.empty() ? addMemberNames(*member.type, names) : names.push_back(member.name);
}

} // namespace

Session::Session(suite::RunOptions options, Screen& screen, Interruption& interruption)
    : debuggee(std::move(options), interruption), screen_(screen), text_(debuggee.program),
      symbols_(debuggee, text_), timeline_(debuggee, tree_) {}

void Session::requireStarted() const {
  if (timeline_.position() == Timeline::Position::NotStarted)
    throw CommandError("the program is not running; `run` or `start` starts it");
}

void Session::requireRunning() const {
  requireStarted();
  if (!timeline_.isRunning())
    throw CommandError("the program has ended; `back` steps back, and `run` starts it again");
}

Viewpoint Session::viewpoint(uint64_t number) {
  requireRunning();
  const interp::State& state = timeline_.state();
  return {debuggee, symbols_, state, state.frames.size() - 1 - number};
}

const interp::Frame& Session::frame(uint64_t number) {
  const Viewpoint at = viewpoint(number);
  return *at.state.frames[at.frame];
}

ir::Place Session::placeOf(uint64_t number) {
  const interp::Frame& at = frame(number);
  if (number == 0 && timeline_.position() == Timeline::Position::AtStatement)
    return debuggee.placeOf(timeline_.visits().back().statement);
  return timeline_.placeOf(at);
}

ir::FileId Session::usualFile() {
  if (listing_) return listing_->file;
  if (timeline_.isRunning()) return placeOf(selected_).file;
  return entryFunction().place.file;
}

const ir::Function& Session::entryFunction() const {
  return *std::ranges::max_element(debuggee.program.functions, {}, [&](const ir::Function& each) {
    const bool isOwn = debuggee.isUsers(each);
    return std::tuple(isOwn, each.name == "LLVMFuzzerTestOneInput", each.name == "main");
  });
}

std::vector<std::string> Session::locationNames() const {
  std::vector<std::string> names;
  for (const ir::Function& function : debuggee.program.functions) {
    if (!debuggee.isUsers(function)) continue;
    names.push_back(function.name);
    names.push_back(text_.nameOf(function.place.file) + ":");
  }
  return names;
}

std::vector<std::string> Session::expressionNames(std::string_view owner) {
  std::vector<std::string> names;
  if (debuggee.input.findPart(std::string(owner))) return {"length"};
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
  for (const ir::Global& global : debuggee.program.globals)
    if (global.function == ir::none && !global.name.empty() &&
        debuggee.program.isUsersOwn(global.place))
      names.push_back(global.name);
  for (const CurrentInput::Part& part : debuggee.input.parts()) names.push_back(part.name);
  return names;
}

} // namespace breakpath::step
