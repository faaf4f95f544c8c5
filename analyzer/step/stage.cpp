#include "analyzer/step/stage.h"

#include "analyzer/ledger.h"

#include <algorithm>
#include <set>

namespace breakpath::step {
namespace {

constexpr uint64_t briefBudget = 50'000;

const std::filesystem::path& checkedBinary(const analyzer::Target& target) {
  debugger::checkExecutable(target.binary());
  return target.binary();
}

} // namespace

Stage::Stage(analyzer::RunOptions given, Interruption& interruption)
    : options(std::move(given)), interruption(interruption),
      target(options.targets, options.sources.flags),
      subject(checkedBinary(target), options, interruption.cancellation()),
      program(subject.pass->sources.program),
      solver(context, options.solver, interruption.cancellation()),
      interpreter(subject.pass->sources, subject.pass->analysis, *subject.process, context, solver,
                  options.interpreter, *this, interruption.cancellation()),
      engine(interpreter.engine()), origin(interpreter.start()),
      input(context, engine.inputs, origin.model) {
  checkLoopsInFull(false);
}

void Stage::checkLoopsInFull(bool isFull) {
  const uint64_t budget = isFull ? interp::Options().accessBudget : briefBudget;
  if (options.flags.contains("--access-budget") || options.interpreter.accessBudget == budget)
    return;
  options.interpreter.accessBudget = budget;
  engine.loopBudgets.clear();
}

bool Stage::isDeepInQuietWork(const interp::State& state) {
  if (state.work < briefBudget) return false;
  std::set<const interp::Routine*> entered;
  return std::ranges::any_of(state.frames, [&](const interp::Cow<interp::Frame>& frame) {
    const bool recurs = !entered.insert(frame->routine).second;
    return recurs || std::ranges::any_of(frame->loops, [&](const interp::Frame::Loop& loop) {
             const auto& nodes = frame->function().nodes;
             return std::any_of(nodes.begin() + frame->pc, nodes.end(), [&](const ir::Node& node) {
               return (node.op == ir::Op::Jump || node.op == ir::Op::Branch) &&
                      (node.index == loop.head || node.immediate == loop.head);
             });
           });
  });
}

Stage::Scene::Scene(Stage& stage, interp::State& state, Audience& audience,
                    interp::Watcher* watcher)
    : stage_(stage) {
  stage.state_ = &state;
  stage.audience_ = &audience;
  stage.engine.watcher = watcher;
}

Stage::Scene::~Scene() {
  stage_.state_ = nullptr;
  stage_.audience_ = nullptr;
  stage_.engine.watcher = nullptr;
}

analyzer::Bug Stage::describe(const interp::State& state, interp::Finding finding) const {
  analyzer::Suite books;
  analyzer::Observer silence;
  const interp::Finding copy = finding;
  analyzer::Ledger(program, {}, books, silence)
      .addBug(state, copy.input, copy.kind, copy.place, std::move(finding), false);
  return std::move(books.results.bugs.back());
}

} // namespace breakpath::step
