#include "step/expressions/inspection.h"

#include "step/syntax/command_error.h"

#include <fmt/core.h>

namespace breakpath::step {
namespace {

using interp::BugKind;
using interp::Ending;

std::string whatGoesWrong(BugKind kind) {
  switch (kind) {
  case BugKind::OutOfBoundsRead: return "reads out of bounds";
  case BugKind::NullDereference: return "reads through a null pointer";
  case BugKind::UseAfterFree: return "reads memory that was freed";
  case BugKind::UseAfterReturn: return "reads a local whose life has ended";
  case BugKind::DivisionByZero: return "divides by zero";
  case BugKind::Crash: return "reads at an invalid address";
  default: return fmt::format("has a bug of the kind {}", nameOf(kind));
  }
}

class Inspection final : public interp::Controller {
public:
  Inspection(const Viewpoint& viewpoint, bool wantsAllInputs)
      : viewpoint_(viewpoint), wantsAllInputs_(wantsAllInputs), waiting_{viewpoint.state} {}

  bool isWhole = true;
  /// The last that ruled out some inputs.
  std::optional<BugKind> fault;

  /// `use` is called once for each way, and gets through or throws.
  void run(const std::function<void(Evaluator&)>& use, interp::Trace* trace) {
    constexpr unsigned mostWays = 256;
    DebugTarget& debuggee = viewpoint_.debuggee;
    for (unsigned ways = 0; !waiting_.empty(); ++ways) {
      if (ways == mostWays) {
        isWhole = false;
        return;
      }
      interp::State state = std::move(waiting_.back());
      waiting_.pop_back();
      // A fork leaves the first copy with the frame that it edits.
      state.frames.back().edit();
      state.memory.traceTo(trace);
      state.memory.wasWritten = false;
      interp::ExecutionContext path(debuggee.environment, *this, state);
      try {
        Evaluator evaluator(debuggee, viewpoint_.symbols, path, viewpoint_.frame);
        use(evaluator);
      } catch (const interp::NeedsNativeRun& need) {
        throw CommandError(fmt::format("the expression needs {}", need.what));
      } catch (const Ending& ending) {
        if (ending.reason == Ending::Cancelled) throw CommandError("interrupted");
        if (failsForCurrent_)
          throw CommandError(fmt::format("with the current input, that {}", whatGoesWrong(*fault)));
        if (ending.reason != Ending::Bug && ending.reason != Ending::Stopped)
          throw CommandError("the expression cannot be evaluated: " + reason_);
      }
    }
  }

private:
  bool isCurrent(const interp::State& state) const {
    return state.model.isSameAs(viewpoint_.state.model);
  }

  Flow forked(interp::State&& other, interp::Trace&&) override {
    const bool changesSides = !wantsAllInputs_ && isCurrent(other);
    if (wantsAllInputs_ || changesSides) waiting_.push_back(std::move(other));
    return changesSides ? Flow::Stop : Flow::Continue;
  }
  Flow reachedBug(const interp::State& state, BugKind kind, const ir::Place&,
                  std::optional<interp::Finding>&&) override {
    fault = kind;
    failsForCurrent_ = !wantsAllInputs_ && isCurrent(state);
    return failsForCurrent_ ? Flow::Stop : Flow::Continue;
  }
  void incomplete(const interp::Incompleteness& reason) override {
    reason_ = reason.message;
    isWhole &= reason.kind == interp::Incompleteness::UninitializedValue;
  }

  const Viewpoint& viewpoint_;
  bool wantsAllInputs_;
  bool failsForCurrent_ = false;
  std::vector<interp::State> waiting_;
  std::string reason_;
};

} // namespace

void inspect(const Viewpoint& viewpoint, const std::function<void(Evaluator&)>& use,
             interp::Trace* trace) {
  Inspection inspection(viewpoint, false);
  bool isDone = false;
  inspection.run([&](Evaluator& evaluator) { use(evaluator), isDone = true; }, trace);
  if (!isDone) throw CommandError("the expression has too many cases");
}

Formula formulaOf(const Viewpoint& viewpoint,
                  const std::function<interp::Term(Evaluator&)>& compute) {
  Inspection inspection(viewpoint, true);
  Formula formula{{}, viewpoint.debuggee.terms.boolean(false)};
  inspection.run(
      [&](Evaluator& evaluator) {
        const interp::Term value = compute(evaluator);
        interp::ExecutionContext& path = evaluator.path;
        interp::Term isThisWay = path.boolean(true);
        for (const solver::Expr condition :
             path.state.condition.conditions(viewpoint.state.condition.size()))
          isThisWay = isThisWay && path.term(condition);
        if (formula.value && formula.value.width() != value.width())
          throw CommandError("the arms of `?:` differ in type; give them a cast");
        formula.value =
            (formula.value ? isThisWay.choose(value, path.term(formula.value)) : value).expr();
        formula.isDefined = (path.term(formula.isDefined) || isThisWay).expr();
      },
      nullptr);
  formula.isWhole = inspection.isWhole;
  if (!formula.value)
    throw CommandError(inspection.fault
                           ? "for every input, that " + whatGoesWrong(*inspection.fault)
                           : "the expression has too many cases");
  if (!inspection.fault && formula.isWhole)
    formula.isDefined = viewpoint.debuggee.terms.boolean(true);
  return formula;
}

} // namespace breakpath::step
