// The one exploration loop. It owns the paths that wait, has a searcher choose among them, follows
// each for a turn, merges those that can do nothing new, and tells its observers.
//
//   Executor executor(interpreter.environment(), seedMap, searcher, {&observer}, {});
//   executor.add(interpreter.start());
//   executor.run([] { return true; });
#pragma once

#include "analyzer/executor/deferral.h"
#include "analyzer/executor/keys.h"
#include "analyzer/executor/observer.h"
#include "analyzer/executor/searcher.h"
#include "interp/semantics/context/execution_context.h"

namespace breakpath::analyzer {

class Executor final : private interp::Controller {
public:
  struct Options {
    merge::Coverage coverage = merge::Coverage::Error;
    /// Forks on one path.
    uint32_t maxDepth = ~uint32_t{0};
    bool stopsAtFinding = false;
    /// The time limit of the solver. If it is unset, no path waits for a hard query.
    std::optional<std::chrono::milliseconds> solverTime;
    /// If set, it is asked before each decision whether the rest of the path can be left out.
    std::function<bool(const Path&)> skips;
  };

  /// All that it is given must outlive it.
  Executor(interp::Environment& environment, SeedMap& seedMap, Searcher& searcher,
           std::vector<Observer*> observers, const Options& options);

  /// Only these subtrees below it are explored. They must not overlap, and `Subtree{}` is all.
  void add(interp::State root, std::vector<suite::Subtree> subtrees = {{}});
  /// Until no path waits, or `goesOn`, which is asked before each turn, says no.
  void run(const std::function<bool()>& goesOn);

  size_t waiting() const { return waiting_.size(); }
  /// See Deferrals::costOfNext.
  uint64_t costOfNextTurn() const {
    return deferrals_.costOfNext(progress_, waiting_.size() > deferrals_.size());
  }
  bool hasDeferred() const { return deferrals_.hasHadAny(); }
  /// The states that wait, and that were the first to take some branch.
  std::vector<const interp::State*> unfinishedWithNewBranch() const;
  /// All that is left to explore. Audits find nothing new, and are not among it.
  std::vector<suite::Subtree> open() const;
  /// Leaves the shallowest path that waits, which is likely to have the most work below it, to
  /// someone else.
  std::vector<suite::Subtree> giveAway();
  /// Drops the paths that wait, and says why.
  void giveUp(std::string limit);
  /// Forgets the paths that wait, but does not free them, which can take seconds.
  void leak();

  const SearchProgress& progress() const { return progress_; }
  /// Spent in following paths, the process and the solver included.
  std::chrono::nanoseconds time() const { return time_; }

private:
  interp::Flow forked(interp::State&& other, interp::Trace&& firstEvent) override;
  bool mergesAtDecision(interp::ExecutionContext& context) override;
  bool mergesAtLoop(interp::ExecutionContext& context) override;
  std::optional<interp::Ending::Reason> endsAtLoopHead(interp::ExecutionContext& context,
                                                       uint64_t turns) override;
  solver::Effort effortAt(const interp::State& state) override;
  bool wantsFinding(interp::BugKind kind, const ir::Place& place) override;
  interp::Flow reachedBug(const interp::State& witness, interp::BugKind kind,
                          const ir::Place& place,
                          std::optional<interp::Finding>&& finding) override;
  void incomplete(const interp::Incompleteness& reason) override;

  void asks(Labels labels, std::optional<bool> onlyAnswer) override;
  void concretized(solver::Expr holds) override;
  void nondetCall(const std::string& function, interp::State&) override;

  template <typename Event, typename... Arguments>
  void tell(Event event, Arguments&&... arguments) {
    for (Observer* observer : observers_) (observer->*event)(arguments...);
  }

  void push(Path path, Searcher::Arrival arrival = Searcher::Arrival::New);
  Path take(const Path& path);
  Deferrals::Line lineOf(const interp::State& state) const;
  enum class Turn : uint8_t { Ended, Suspended, Deferred };
  Turn follow(Path& path, uint32_t forks);
  void end(Path& path, const interp::Ending& ending);

  interp::Environment& environment_;
  SeedMap& seedMap_;
  Searcher& searcher_;
  std::vector<Observer*> observers_;
  Options options_;
  merge::Merger merger_;
  Deferrals deferrals_{options_.solverTime.value_or(std::chrono::milliseconds(0))};

  /// By their ids.
  std::map<uint64_t, Path> waiting_;
  uint64_t nextId_ = 0;
  /// The one being followed.
  Path* current_ = nullptr;
  bool isTraced_ = false;
  bool mergedAtLoop_ = false;
  bool isSkipped_ = false;

  std::map<BugKey, unsigned> attempts_;
  std::set<BugKey> confirmed_;
  std::set<interp::Incompleteness::Key> knownReasons_;
  SearchProgress progress_;
  std::chrono::nanoseconds time_{0};
};

} // namespace breakpath::analyzer
