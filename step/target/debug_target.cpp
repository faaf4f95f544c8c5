#include "step/target/debug_target.h"

#include <algorithm>
#include <set>

namespace breakpath::step {
namespace {

constexpr uint64_t briefBudget = 50'000;

} // namespace

DebugTarget::DebugTarget(suite::RunOptions given, Interruption& interruption)
    : options(std::move(given)), interruption(interruption),
      binary(options, interruption.cancellation()),
      subject(binary, options, interruption.cancellation()), program(subject.pass->sources.program),
      solver(terms, options.solver, interruption.cancellation()),
      interpreter(subject.pass->sources, *subject.pass->analysis, *subject.process, terms, solver,
                  options.interpreter, interruption.cancellation()),
      environment(interpreter.environment()), origin(interpreter.start()),
      input(terms, environment.inputs, origin.model) {
  subject.pass->warnOfBuild(options);
  checkLoopsInFull(false);
}

void DebugTarget::checkLoopsInFull(bool isFull) {
  const uint64_t budget = isFull ? interp::Options().accessBudget : briefBudget;
  if (options.flags.contains("--access-budget") || options.interpreter.accessBudget == budget)
    return;
  options.interpreter.accessBudget = budget;
  interpreter.bridge().forgetLoopBudgets();
}

bool DebugTarget::isDeepInQuietWork(const interp::State& state) {
  if (state.work < briefBudget) return false;
  std::set<const interp::Routine*> entered;
  return std::ranges::any_of(state.frames, [&](const interp::Cow<interp::Frame>& frame) {
    const bool recurs = !entered.insert(frame->routine).second;
    return recurs || std::ranges::any_of(frame->loops, [&](const interp::Frame::Loop& loop) {
             const auto& nodes = frame->function().nodes;
             return std::any_of(nodes.begin() + frame->pc, nodes.end(),
                                [&](const ir::Node& node) { return node.mayJumpTo(loop.head); });
           });
  });
}

} // namespace breakpath::step
