#include "interp/semantics/checks.h"

#include "interp/machine/confirm.h"
#include "interp/semantics/witness.h"

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

bool confirm(Path& witness, BugKind kind, const std::optional<Suspicion::Touch>& touch) {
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

std::optional<Finding> confirmedFinding(Path& path, State witnessState, const Suspicion& suspicion,
                                        const ir::Place& place) {
  Path witness(path.engine, witnessState);
  Finding finding{suspicion.kind, cweOf(suspicion.kind), place};
  const std::optional<Suspicion::Touch> touch = suspicion.describe(witness, finding);
  finding.stack = callStack(witness);
  finding.input = path.engine.inputs.valuesOf(witnessState.model, witnessState.input);
  if (confirm(witness, suspicion.kind, touch)) return finding;
  path.leaveGap(
      Gap::UnconfirmedFinding,
      fmt::format("a possible {} did not happen in the real process", nameOf(finding.kind)));
  return std::nullopt;
}

void report(Path& path, const Suspicion& suspicion, solver::Model model) {
  State witnessState = path.state;
  witnessState.frames.back().edit();
  Path witness(path.engine, witnessState);
  witness.narrow(suspicion.happens, std::move(model));
  const ir::Place place = path.place().value_or(path.frame().place());
  std::optional<Finding> finding;
  if (path.engine.listener.isNew(suspicion.kind, place)) {
    const solver::PathCondition allThatFail = witnessState.condition;
    // Whoever steps wants to hear what their own input does.
    if (!path.engine.watcher || !witnessState.model.isSameAs(path.state.model))
      chooseWitness(witness, suspicion.distance);
    witnessState.condition = allThatFail;
    finding = confirmedFinding(path, witnessState, suspicion, place);
  }
  path.engine.listener.endedAtBug(witnessState, suspicion.kind, place, std::move(finding));
}

} // namespace

void check(Path& path, const Suspicion& suspicion) {
  std::optional<solver::Model> failing = path.findInput(suspicion.happens, suspicion.kind);
  if (!failing) return;
  report(path, suspicion, std::move(*failing));
  std::optional<solver::Model> passing = path.findInput(!suspicion.happens);
  if (!passing) throw Ending{Ending::Bug};
  path.narrow(!suspicion.happens, std::move(*passing));
}

void checkFatal(Path& path, BugKind kind, Term happens, const std::string& message) {
  if (happens.isFalse()) return;
  check(path, {kind, happens, [&](Path&, Finding& finding) {
                 finding.message = message;
                 return std::nullopt;
               }});
}

void failFatally(Path& path, BugKind kind, const std::string& message) {
  checkFatal(path, kind, path.boolean(true), message);
  throw Ending{Ending::Bug};
}

std::vector<Finding::Call> callStack(const Path& path) {
  std::vector<Finding::Call> stack;
  for (auto frame = path.state.frames.rbegin(); frame != path.state.frames.rend(); ++frame)
    if (!(*frame)->function().isLibrary)
      stack.push_back({(*frame)->function().name, path.placeOf(**frame)});
  return stack;
}

} // namespace breakpath::interp
