// Runs one input at a time to its end, with every check, no query and no fork.
//
// It has an interpreter and terms of its own, and shares only the process with the exploration. So
// whatever it runs, and whenever, the exploration goes the same way.
#pragma once

#include "analyzer/executor/keys.h"
#include "interp/interpreter.h"

namespace breakpath::analyzer {

class InputRunner final : private interp::Controller {
public:
  struct Run {
    /// As the program took it: within the sizes, and without results that no call took.
    debugger::Input input;
    interp::Ending ending;
    std::optional<BugKey> bug;
    /// Only from confirm().
    std::optional<interp::Finding> finding;
    bool coversNewBranch = false;
    /// See HitCounts.
    bool hasNewCounts = false;
    /// It ran a function that the marks watch.
    bool runsChange = false;
    uint64_t work = 0;
  };

  /// `explorer` must outlive it, and is left as it is. `tell` hears where the process and the
  /// interpreter disagree, and of channels that the program wants as input.
  InputRunner(interp::Interpreter& explorer, const solver::SolverOptions& options,
              std::function<void(const interp::Incompleteness&)> tell);

  /// Concretely. The path is Suspended after `work` nodes.
  Run run(const debugger::Input& input, uint64_t work);
  /// The same, and the process must show the bug.
  Run confirm(const debugger::Input& input, uint64_t work);
  /// With the input symbolic. `listen` returns false to end the path.
  using Listener = std::function<bool(const interp::State&, const interp::Question&)>;
  void trace(const debugger::Input& input, uint64_t work, Listener listen);

  interp::Interpreter& interpreter() { return interpreter_; }
  interp::Environment& environment() { return interpreter_.environment(); }
  /// Those of the code before any input, which the environment's lack.
  const interp::CoverageMarks& marksAtStart() const { return marksAtStart_; }
  /// What holds for all input.
  const solver::PathCondition& inputBounds() const { return inputBounds_; }

private:
  void findStart();
  Run follow(const debugger::Input& input, uint64_t work, bool isConcrete);
  void concretizeStrings(interp::State& state);

  bool wantsFinding(interp::BugKind, const ir::Place&) override { return confirms_; }
  interp::Flow reachedBug(const interp::State& witness, interp::BugKind kind,
                          const ir::Place& place,
                          std::optional<interp::Finding>&& finding) override;
  void incomplete(const interp::Incompleteness& reason) override;
  void passesBy(const interp::State& state, const interp::Question& question) override;

  solver::Context terms_;
  solver::Solver solver_;
  interp::Interpreter interpreter_;
  std::function<void(const interp::Incompleteness&)> tell_;
  interp::HitCounts hitCounts_;
  /// Shortly before the program first looks at its input, which is the same for every run.
  interp::State start_;
  interp::CoverageMarks marksAtStart_;
  std::vector<interp::Shadow> symbolicAtStart_;
  solver::PathCondition inputBounds_;
  std::set<std::string> channelsWanted_;

  // Of the run at hand.
  bool wantsChannel_ = false;
  Run* current_ = nullptr;
  bool confirms_ = false;
  Listener listen_;
  std::optional<interp::State> atBug_;
};

} // namespace breakpath::analyzer
