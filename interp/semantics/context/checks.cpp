#include "interp/semantics/context/checks.h"

#include "interp/native/confirm.h"
#include "interp/semantics/context/witness.h"

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

bool confirm(ExecutionContext& witness, BugKind kind,
             const std::optional<CandidateBug::Touch>& touch) {
  if (touch) return confirmTouch(witness, touch->pointer, touch->size);
  switch (kind) {
  case BugKind::InfiniteLoop: return confirmEndless(witness);
  case BugKind::DivisionByZero:
  case BugKind::DivisionOverflow: return confirmDivision(witness);
  case BugKind::SignedOverflow:
  case BugKind::Shift:
  case BugKind::UninitializedRead: return confirmOperands(witness);
  default: return confirmDeath(witness);
  }
}

std::optional<Finding> confirmedFinding(ExecutionContext& context, State witnessState,
                                        const CandidateBug& candidate, const ir::Place& place) {
  ExecutionContext witness(context.engine, witnessState);
  Finding finding{candidate.kind, cweOf(candidate.kind), place};
  const std::optional<CandidateBug::Touch> touch = candidate.describe(witness, finding);
  finding.stack = callStack(witness);
  finding.input = context.engine.inputs.valuesOf(witnessState.model, witnessState.input);
  if (confirm(witness, candidate.kind, touch)) return finding;
  context.markIncomplete(
      Incompleteness::UnconfirmedFinding,
      fmt::format("a possible {} did not happen in the real process", nameOf(finding.kind)));
  return std::nullopt;
}

void report(ExecutionContext& context, const CandidateBug& candidate, solver::Model model) {
  State witnessState = context.state;
  witnessState.frames.back().edit();
  ExecutionContext witness(context.engine, witnessState);
  witness.narrow(candidate.happens, std::move(model));
  const ir::Place place = context.place().value_or(context.frame().place());
  std::optional<Finding> finding;
  if (context.engine.listener.isNew(candidate.kind, place)) {
    const solver::PathCondition allThatFail = witnessState.condition;
    // Whoever steps wants to hear what their own input does.
    if (!context.engine.watcher || !witnessState.model.isSameAs(context.state.model))
      chooseWitness(witness, candidate.distance);
    witnessState.condition = allThatFail;
    finding = confirmedFinding(context, witnessState, candidate, place);
  }
  context.engine.listener.endedAtBug(witnessState, candidate.kind, place, std::move(finding));
}

} // namespace

void check(ExecutionContext& context, const CandidateBug& candidate) {
  std::optional<solver::Model> failing = context.findInput(candidate.happens, candidate.kind);
  if (!failing) return;
  report(context, candidate, std::move(*failing));
  std::optional<solver::Model> passing = context.findInput(!candidate.happens);
  if (!passing) throw Ending{Ending::Bug};
  context.narrow(!candidate.happens, std::move(*passing));
}

void checkFatal(ExecutionContext& context, BugKind kind, Term happens, const std::string& message) {
  if (happens.isFalse()) return;
  check(context, {kind, happens, [&](ExecutionContext&, Finding& finding) {
                    finding.message = message;
                    return std::nullopt;
                  }});
}

void failFatally(ExecutionContext& context, BugKind kind, const std::string& message) {
  checkFatal(context, kind, context.boolean(true), message);
  throw Ending{Ending::Bug};
}

std::vector<Finding::Call> callStack(const ExecutionContext& context) {
  std::vector<Finding::Call> stack;
  for (auto frame = context.state.frames.rbegin(); frame != context.state.frames.rend(); ++frame)
    if (!(*frame)->function().isLibrary)
      stack.push_back({(*frame)->function().name, context.placeOf(**frame)});
  return stack;
}

} // namespace breakpath::interp
