// Follows the paths of a launched program, until none is left or a limit is reached.
#pragma once

#include "analyzer/executor/exploration.h"
#include "analyzer/executor/results_recorder.h"
#include "analyzer/executor/searcher.h"
#include "analyzer/executor/tree_recorder.h"
#include "suite/options.h"

namespace breakpath::analyzer {

class Executor final : private interp::Listener {
public:
  /// All arguments must outlive it.
  Executor(const Exploration& exploration, const suite::Range& range,
           const debugger::Sources& sources, const taint::Analysis& analysis,
           debugger::Process& process, ResultsRecorder& recorder);

  /// They must not overlap. `Subtree{}` is the whole tree.
  void add(std::vector<suite::Subtree> subtrees);
  /// Gives the limit that stopped it, if one did. `pauses` is asked often, and ends it too.
  std::optional<std::string> explore(const std::function<bool()>& pauses = {});
  /// Explores breadth first, until this many paths wait.
  void spread(size_t count);

  size_t waiting() const { return searcher_.size(); }
  /// All that is left to explore.
  std::vector<suite::Subtree> open() const;
  /// Leaves the shallowest path that waits to someone else.
  std::vector<suite::Subtree> giveAway();
  void learn(suite::Answers answers) { seedMap_.learn(std::move(answers)); }

private:
  void forked(interp::State other, interp::Trace firstEvent) override;
  bool mergesAtDecision(interp::ExecutionContext& path) override;
  bool mergesAtLoop(interp::ExecutionContext& path) override;
  bool isNew(interp::BugKind kind, const ir::Place& place) override;
  void endedAtBug(const interp::State& state, interp::BugKind kind, const ir::Place& place,
                  std::optional<interp::Finding> finding) override;
  void incomplete(const interp::Incompleteness& reason) override;
  void leftUnchecked(ir::StatementId statement) override { recorder_.addUnchecked(statement); }
  void asks(SourceIndex::Labels labels, std::optional<bool> onlyAnswer) override;
  void concretized(solver::Expr holds) override;
  void nondetCalls(const std::string& function) override;

  bool followUsersSeed();
  void follow(OpenPath path, uint32_t forks);
  void endPath(OpenPath& path, const interp::Ending& ending);
  std::string endAtMerge(OpenPath& path, const SeedMap::Leaf& leaf);
  std::optional<debugger::Input> oldInputOf(const interp::State& state, const SeedMap::Leaf& leaf);
  void audit(interp::State merged);
  void reportWrongMerge(const std::string& what, const std::optional<ir::Place>& place);
  std::optional<std::string> reachedLimit();
  uint64_t effort();
  void updateStatistics();

  const suite::RunOptions& options_;
  debugger::Process& process_;
  ResultsRecorder& recorder_;
  ProgressObserver& observer_;
  const Cancellation& cancellation_;
  solver::Context terms_;
  SeedMap seedMap_;
  solver::Solver solver_;
  interp::Interpreter interpreter_;
  merge::Merger merger_;
  TreeRecorder treeRecorder_;
  Searcher searcher_;
  /// The one being followed.
  OpenPath* current_ = nullptr;
  bool isTraced_ = false;
  bool mergedAtLoop_ = false;
  uint64_t forks_ = 0;
  uint64_t merges_ = 0;
  uint64_t work_ = 0;
  /// Effort as it is, and as the searcher is told of it.
  uint64_t spent_ = 0;
  uint64_t eighths_ = 0;
  /// The counts that the ledger has been given so far.
  suite::Statistics booked_;
  std::map<std::string, double> bookedSeconds_;
  std::chrono::nanoseconds followingTime_{0};
  Cancellation::Clock::time_point nextLook_;
};

} // namespace breakpath::analyzer
