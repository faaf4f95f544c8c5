// Launches the program, and has an executor write what it finds into a suite.
#pragma once

#include "analyzer/executor/executor.h"
#include "analyzer/executor/limits.h"
#include "analyzer/exploration.h"
#include "analyzer/hybrid/hybrid_search.h"
#include "analyzer/observers/results_recorder.h"
#include "analyzer/observers/tree_recorder.h"
#include "analyzer/reuse/reuse.h"
#include "analyzer/target/subject.h"
#include "interp/interpreter.h"
#include "solver/query_cache.h"

namespace breakpath::analyzer {

/// As the solver's query cache, it gives the earlier suite's answers and inputs, and has the new
/// suite keep the answers that were used.
class SuiteBuilder final : private solver::QueryCache {
public:
  /// All arguments must outlive it. Throws UserError if the program cannot be started, and
  /// Cancelled.
  SuiteBuilder(const Exploration& exploration, const suite::Range& range, Searcher& searcher,
               suite::Suite& found);

  void add(std::vector<suite::Subtree> subtrees) {
    executor_.add(interpreter_.start(), std::move(subtrees));
  }
  /// Gives the limit that stopped it, if one did. `pauses` is asked after each turn, and ends it
  /// too. The suite is then up to date, and may be replaced by an empty one.
  std::optional<std::string> explore(const std::function<bool()>& pauses = [] { return false; });
  /// For a worker, which may never be given a path.
  void runSeeds();
  /// After an exploration that has ended but has lost most of the program: goes on without it,
  /// until a limit or `pauses` ends that.
  void searchOn(const std::function<bool()>& pauses);
  /// Gives the suite the tests of waiting paths that cover something new, and what held the run
  /// back.
  void describeUnfinished();
  /// Only the exploration runs.
  void leaveHybridOut() { usesHybrid_ = false; }
  /// Answers that other workers have found.
  void learn(suite::Answers answers) { learned_.merge(answers); }

  Executor& executor() { return executor_; }
  uint64_t openedSources() const { return subject_.process->openedSources(); }

private:
  const std::string* find(const std::string& key) override;
  void note(const std::string& key, const std::string& record) override {
    found_.answers[key] = record;
  }
  const solver::Model* suggest(std::span<const solver::Expr> conditions) override {
    return seedMap_.suggest(conditions);
  }

  bool isOurs() {
    return !exploration_.worker || seedsDealt_++ % exploration_.options.jobs == exploration_.worker;
  }
  void addSeeds();
  void runOldTests();
  void flush();
  void updateStatistics();
  void showProgress();

  const Cancellation::Clock::time_point start_ = Cancellation::Clock::now();
  const Exploration& exploration_;
  suite::Suite& found_;
  suite::Answers learned_;
  Subject subject_;
  solver::Context terms_;
  solver::Solver solver_;
  interp::Interpreter interpreter_;
  SeedMap seedMap_;
  ResultsRecorder results_;
  TreeRecorder tree_;
  CodeHashes hashes_;
  Impact impact_;
  Reuse reuse_;
  HybridSearch hybrid_;
  /// It would find what lies outside a range, and a plan needs none.
  bool usesHybrid_;
  Executor executor_;
  LimitWatch limits_;
  size_t seedsDealt_ = 0;
  bool hasOldTestsToRun_;
  /// What the suite has been given so far.
  suite::Statistics booked_;
  std::map<std::string, double> bookedSeconds_;
  Cancellation::Clock::time_point nextReach_ = Cancellation::Clock::now();
};

} // namespace breakpath::analyzer
