// Follows one path at a time through the program, with the real process in tow.
//
//   Interpreter interpreter(...);
//   State state = interpreter.start();
//   Ending ending = interpreter.follow(state, bounds);
//
// At a decision that input can take both ways, the path takes the true side and the Listener gets
// the other. The order in which those are followed is the caller's business.
#pragma once

#include "debugger/process/process.h"
#include "debugger/sources.h"
#include "interp/state/finding.h"
#include "interp/state/options.h"
#include "interp/state/state.h"
#include "interp/state/sub_object_bounds.h"
#include "taint/analysis.h"

#include <memory>
#include <span>

namespace breakpath::interp {

struct Ending {
  enum Reason : uint8_t {
    Exited,
    /// Every input that is left has a bug here. The Listener was told.
    Bug,
    /// It cannot be followed further. The Listener was told of the gap.
    Abandoned,
    /// It reached the bounds, and can be followed on under wider ones.
    Suspended,
    Cancelled,
    /// The Listener found that nothing new lies ahead.
    Merged,
    /// A harness has ruled out every input that is left.
    Excluded,
  };
  Reason reason = Exited;
  /// Of a path that exited, for the state's input. Unknown if it comes from uninitialised memory.
  std::optional<int> exitStatus;
};

struct Bounds {
  uint32_t depth = ~uint32_t{0};
  uint64_t work = ~uint64_t{0};
  /// Of the solver. It counts from the second fork on.
  uint64_t queryCost = ~uint64_t{0};
};

class Inputs;
class ExecutionContext;

class Listener {
public:
  virtual ~Listener() = default;

  /// If the path is traced, `firstEvent` is the other side's trace so far. The path's own side of
  /// the fork is not in its trace yet.
  virtual void forked(State other, Trace firstEvent) = 0;
  /// Whether the path can end here, before a decision of the source that depends on input.
  virtual bool mergesAtDecision(ExecutionContext& context) = 0;
  /// The same after a turn of a loop in which an input function was called.
  virtual bool mergesAtLoop(ExecutionContext& context) = 0;
  /// Whether a bug of this kind at this place is worth the search for its best input and a
  /// confirming run.
  virtual bool isNew(BugKind kind, const ir::Place& place) = 0;
  /// The input of `state` ends at a bug. `finding` is its confirmed description, if it was new.
  virtual void endedAtBug(const State& state, BugKind kind, const ir::Place& place,
                          std::optional<Finding> finding) = 0;
  virtual void incomplete(const Incompleteness& gap) = 0;
  /// Accesses of this statement that do not depend on input ran natively.
  virtual void leftUnchecked(ir::StatementId statement) = 0;

  /// The current Branch asks about its condition, or the current Switch about `labels`, and input
  /// has a say. The path has no input for any answer but `onlyAnswer`. If there is none, it forks.
  virtual void asks(std::span<const ir::Switch::Case> /*labels*/,
                    std::optional<bool> /*onlyAnswer*/) {}
  /// The path goes on with only the inputs that meet `holds`, although it had others.
  virtual void concretized(Expr /*holds*/) {}
  /// The path takes the next result of an input function.
  virtual void nondetCalls(const std::string& /*function*/) {}
};

struct Engine;

/// What the static pass must know of the library and of the input.
taint::AnalysisOptions analysisOptionsFor(const debugger::Sources& sources,
                                          const InputOptions& input);

class Interpreter {
public:
  /// All arguments must outlive it. The process must be as it was launched.
  Interpreter(const debugger::Sources& sources, const taint::Analysis& analysis,
              debugger::Process& process, solver::Context& terms, solver::Solver& solver,
              const Options& options, Listener& listener, const Cancellation& cancellation);
  ~Interpreter();

  State start();
  /// What the path does is added to `trace`, if there is one.
  Ending follow(State& state, const Bounds& bounds, Trace* trace);

  debugger::Input inputOf(const State& state) const;
  const SubObjects& subObjects() const;
  const Inputs& inputs() const;
  const Engine& engine() const { return *engine_; }
  /// How often the process was started again only to confirm a finding.
  uint64_t confirmingLaunches() const;
  /// For those who look into a state, or pause it.
  Engine& engine() { return *engine_; }

private:
  std::unique_ptr<Engine> engine_;
};

} // namespace breakpath::interp
