// Whoever has a path followed. The interpreter tells it what happens and asks it what to do. It
// steers by its answers, and never throws.
#pragma once

#include "interp/state/state.h"

namespace breakpath::interp {

struct Ending {
  enum Reason : uint8_t {
    Exited,
    /// Every input that is left has a bug here. The controller was told.
    Bug,
    /// It cannot be followed further. The controller was told why.
    Abandoned,
    /// It reached the bounds, and can be followed on under wider ones.
    Suspended,
    /// The same, but a query needs more effort than the controller gives.
    Deferred,
    Cancelled,
    /// The controller found that nothing new lies ahead.
    Merged,
    /// A harness has ruled out every input that is left.
    Excluded,
    /// The controller said to stop. The state may be in the middle of a node.
    Stopped,
  };
  Reason reason = Exited;
  /// Of a path that exited, for the state's input. Unknown if it comes from uninitialised memory.
  std::optional<int> exitStatus;
};

/// Whether the path goes on, or ends as Stopped.
enum class Flow : bool { Continue, Stop };

/// Can `condition` hold? A path that follows one input passes it by, as it is false for that input.
struct Question {
  solver::Expr condition;
  /// What goes wrong if it holds.
  std::optional<BugKind> bug;
  /// If it is a decision of the source: the answer that this path does not give, and the labels
  /// that a Switch asks about.
  std::optional<bool> otherAnswer;
  std::span<const ir::Switch::Case> labels;
};

class ExecutionContext;

/// For single-stepping. A state that was stopped here can be followed on, and then reaches the same
/// Statement node again.
class StepController {
public:
  virtual ~StepController() = default;

  /// The innermost frame is at a Statement node.
  virtual Flow reaches(ExecutionContext& path) = 0;
  /// The process has stopped at a statement, and the innermost frame is past its Statement node; or
  /// it has come back from a call.
  virtual Flow tookOver(ExecutionContext& path) = 0;
  /// The innermost frame is about to return this.
  virtual Flow returns(ExecutionContext& path, const Value& result) = 0;
  /// After each call that was entered or modelled, and after each return.
  virtual Flow calledOrReturned(ExecutionContext& path) = 0;
};

/// As it is, it follows the true side of each fork, and wants to hear of nothing.
class Controller {
public:
  using Labels = std::span<const ir::Switch::Case>;

  virtual ~Controller() = default;
  virtual StepController* stepping() { return nullptr; }

  /// The path is about to take the true side. If it is traced, `firstEvent` is the other side's
  /// trace so far.
  virtual Flow forked(State&& /*other*/, Trace&& /*firstEvent*/) { return Flow::Continue; }
  /// Whether the path can end here, before a decision of the source that depends on input.
  virtual bool mergesAtDecision(ExecutionContext&) { return false; }
  /// The same after a turn of a loop in which an input function was called.
  virtual bool mergesAtLoop(ExecutionContext&) { return false; }
  /// Before a statement that may be the head of a loop over input, after so many turns of it. The
  /// path may be Merged, or Suspended so that others come first.
  virtual std::optional<Ending::Reason> endsAtLoopHead(ExecutionContext&, uint64_t /*turns*/) {
    return std::nullopt;
  }
  /// What a query at the current node may cost before the path is Deferred.
  virtual solver::Effort effortAt(const State&) { return {}; }
  /// Whether this bug is worth the search for its best input and a confirming run.
  virtual bool wantsFinding(BugKind, const ir::Place&) { return false; }
  /// The input of `witness` ends at a bug. There is a finding if one was wanted and confirmed.
  virtual Flow reachedBug(const State& /*witness*/, BugKind, const ir::Place&,
                          std::optional<Finding>&&) {
    return Flow::Continue;
  }

  virtual void incomplete(const Incompleteness&) {}
  /// The current Branch asks about its condition, or the current Switch about its labels, and input
  /// has a say. The path has no input for any answer but `onlyAnswer`. If there is none, it forks.
  virtual void asks(Labels, std::optional<bool> /*onlyAnswer*/) {}
  /// See Environment::followsInput.
  virtual void passesBy(const State&, const Question&) {}
  /// The path goes on with only the inputs that meet `holds`, although it had others.
  virtual void concretized(Expr /*holds*/) {}
  /// The path takes the next result of an input function.
  virtual void nondetCall(const std::string& /*function*/, State&) {}
};

} // namespace breakpath::interp
