// Looks for bugs and new branches between the exploration's turns, for a program with more paths
// than can be explored.
//
//   seeds, the exploration, the solver, the fuzzer ──▶ Corpus runs each input with every check
//   inputs that did something new ──▶ ConcolicSearch and the fuzzer
//
// It adds findings and provisional tests to the suite, and never changes how the exploration goes.
#pragma once

#include "analyzer/executor/executor.h"
#include "analyzer/hybrid/concolic.h"
#include "analyzer/hybrid/corpus.h"
#include "analyzer/hybrid/fuzzing.h"
#include "analyzer/hybrid/scheduler.h"
#include "analyzer/hybrid/tree_size.h"
#include "analyzer/observers/coverage_meter.h"

namespace breakpath::analyzer {

/// Whether so many branches that were not explored are more than the usual handling of errors.
bool isMuch(uint64_t branches, uint64_t ofAll);

/// In nodes. An input first gets the lesser, so that a slow one keeps no others waiting.
inline constexpr uint64_t shortRun = 1 << 20;
inline constexpr uint64_t longRun = 1 << 26;

class HybridSearch final : public Observer {
public:
  struct Parts {
    const suite::RunOptions& options;
    const Target& target;
    const debugger::Sources& sources;
    interp::Interpreter& explorer;
    suite::Suite& suite;
    suite::Test blank;
    std::function<void(const suite::Finding&)> found;
  };

  /// The references must outlive it.
  explicit HybridSearch(Parts parts) : parts_(std::move(parts)) {}

  /// It runs before anything else.
  void addSeed(debugger::Input input) {
    seeds_.push_back({.input = std::move(input), .isSeed = true});
  }
  bool hasSeeds() const { return !seeds_.empty(); }
  /// It is of use once the search is under way.
  void addKnown(debugger::Input input) { toRun_.push_back({std::move(input)}); }

  /// Inputs that run these functions are asked about first.
  void setChanged(std::span<const ir::FunctionId> functions);
  /// Runs an old test at once. Nothing if it has not ended after `work` nodes, or was cancelled.
  /// The outcome is empty if the run cannot tell it.
  std::optional<suite::Outcome> replay(const suite::Test& test, uint64_t work, bool isShort);
  /// The exploration is expected to finish, so the branches taken until now give no lead over it.
  void forgetLead();
  /// Null before the first turn.
  const InputRunner* runner() const { return crew_ ? &crew_->runner : nullptr; }

  /// Does one small step, unless it is the exploration's turn or nothing is left to do.
  bool takeTurn(const Executor& executor);
  /// A worker waits for more to explore. That is no exploring, and earns the helpers no time.
  void pause() { lastTime_.reset(); }

  /// Brings the suite's coverage up to date.
  void flushCoverage();
  /// Null before the first turn.
  interp::Environment* environment() { return crew_ ? &crew_->runner.environment() : nullptr; }
  uint64_t inputsRun() const { return crew_ ? crew_->corpus.runs() : 0; }
  uint64_t inputsFuzzed() const { return inputsFuzzed_; }
  struct Times {
    std::chrono::nanoseconds all{0}, fuzzing{0}, compiling{0};
  };
  const Times& times() const { return times_; }

private:
  using Activity = Scheduler::Activity;
  struct Candidate {
    debugger::Input input;
    Activity origin = Scheduler::Running;
    bool isSeed = false;
    bool wasCutShort = false;
    /// In the fuzzer's copy, where each inlined copy of a branch counts by itself, as for gcov.
    bool takesNewEdge = false;
  };
  /// Made at the first turn, which most runs never come to.
  struct Crew {
    explicit Crew(HybridSearch& search);

    InputRunner runner;
    Corpus corpus;
    ConcolicSearch concolic;
    SourceIndex sources;
    CoverageMeter meter;
    std::optional<Fuzzing> fuzzing;
  };

  void forked(const Path& path, const Path&) override;
  void paused(const Path& path) override { noteExplored(path); }
  void removed(const Path& path) override;
  void noteExplored(const Path& path);

  double now(const Executor& executor);
  bool isNearItsEnd(const Executor& executor) const;
  void updateOutlook(const Executor& executor);
  Activity step(const Executor& executor);
  void takeProcess();
  InputRunner::Run judge(const debugger::Input& input, uint64_t work, Activity origin,
                         bool isShort = false);
  void run(const Candidate& candidate, uint64_t work);
  void admit(const InputRunner::Run& run, Activity origin);
  void fuzz();

  Parts parts_;
  Scheduler scheduler_;
  std::optional<Crew> crew_;
  std::set<interp::Incompleteness::Key> told_;

  std::deque<Candidate> seeds_, suspects_, toRun_;
  /// The fuzzer's inputs that took no new edge. There are more than can be run.
  std::deque<Candidate> variants_;
  /// They were cut short, and run to their end when nothing else waits.
  std::deque<Candidate> slow_;
  /// Inputs with which the exploration took new branches.
  std::deque<solver::Model> explored_;
  uint64_t waysExplored_ = 0;
  uint32_t deepest_ = 0;
  TreeSize tree_;

  std::vector<Way> ways_;
  std::optional<interp::CoverageMarks> noLead_;
  std::optional<double> lastTime_;
  double nextOutlook_ = 0;
  bool hasProcess_ = false;
  uint64_t inputsFuzzed_ = 0;
  Times times_;
};

} // namespace breakpath::analyzer
