#include "interp/semantics/context/checks.h"

#include "debugger/driven_program.h"
#include "interp/semantics/context/witness.h"

#include <fmt/core.h>

namespace breakpath::interp {

void ExecutionContext::report(const State& witness, BugKind kind, const ir::Place& place,
                              const std::function<bool(Finding&)>& confirm) {
  std::optional<Finding> confirmed;
  // That is how programs end after a call has failed, and the failure was our doing.
  const bool mayBeOurFault =
      witness.wasRefused &&
      (kind == BugKind::Assertion || kind == BugKind::Abort || kind == BugKind::NullDereference);
  if (!mayBeOurFault && controller.wantsFinding(kind, place)) {
    Finding finding{kind, cweOf(kind), locate(program, place)};
    if (confirm(finding)) {
      finding.input = inputs().valuesOf(witness.model, witness.input);
      confirmed = std::move(finding);
    } else {
      markIncomplete(Incompleteness::UnconfirmedFinding,
                     fmt::format("a possible {} did not happen in the real process", nameOf(kind)));
    }
  }
  obey(controller.reachedBug(witness, kind, place, std::move(confirmed)));
}

void ExecutionContext::check(const CandidateBug& candidate) {
  std::optional<solver::Model> model = findInput(candidate.happens, candidate.kind, Restart::Safe);
  if (!model) return;
  State failing = state;
  failing.frames.back().edit();
  ExecutionContext choosing = with(failing);
  choosing.narrow(candidate.happens, std::move(*model));
  report(failing, candidate.kind, place().value_or(frame().place()), [&](Finding& finding) {
    const solver::PathCondition allThatFail = failing.condition;
    // Whoever steps wants to hear what their own input does.
    if (!controller.stepping() || !failing.model.isSameAs(state.model))
      chooseWitness(choosing, candidate.distance);
    failing.condition = allThatFail;
    State spent = failing;
    ExecutionContext witness = with(spent);
    const std::optional<Touch> touch = candidate.describe(witness, finding);
    finding.stack = callStack(witness);
    return native().confirm(witness, candidate.kind, touch);
  });
  model = findInput(!candidate.happens);
  if (!model) throw Ending{Ending::Bug};
  narrow(!candidate.happens, std::move(*model));
}

Term ExecutionContext::isUnset(const Value& value) const {
  if (!value.isUnset || !value.isSymbolic()) return boolean(value.isUnset);
  const auto known = shared_.unsetWhen.find(value.expr);
  return known == shared_.unsetWhen.end() ? boolean(false) : term(known->second);
}

void ExecutionContext::checkIsSet(const Value& value) {
  noteOperands();
  check({BugKind::UninitializedRead, isUnset(value), [](ExecutionContext&, Finding& finding) {
           finding.message =
               "a value that nothing has set decides a branch, an address or a length";
           return std::nullopt;
         }});
}

void checkFatal(ExecutionContext& path, BugKind kind, Term happens, const std::string& message) {
  if (happens.isFalse()) return;
  path.check({kind, happens, [&](ExecutionContext&, Finding& finding) {
                finding.message = message;
                return std::nullopt;
              }});
}

void failFatally(ExecutionContext& path, BugKind kind, const std::string& message) {
  checkFatal(path, kind, path.boolean(true), message);
  throw Ending{Ending::Bug};
}

std::vector<Finding::Call> callStack(const ExecutionContext& path) {
  std::vector<Finding::Call> stack;
  for (auto frame = path.state.frames.rbegin(); frame != path.state.frames.rend(); ++frame)
    if (!(*frame)->function().isLibrary)
      stack.push_back(
          {(*frame)->function().name, locate(path.program, path.image().placeOf(**frame))});
  while (stack.size() > 1 && stack.back().location.file == debugger::driverFileName)
    stack.pop_back();
  return stack;
}

} // namespace breakpath::interp
