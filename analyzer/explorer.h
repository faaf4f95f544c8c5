// Follows the paths of a launched program, until none is left or a limit is reached.
#pragma once

#include "analyzer/exploration.h"
#include "analyzer/frontier.h"
#include "analyzer/ledger.h"
#include "analyzer/options.h"
#include "analyzer/survey/surveyor.h"

namespace breakpath::analyzer {

class Explorer final : private interp::Listener {
public:
  /// All arguments must outlive it.
  Explorer(const Exploration& exploration, const Range& range, const debugger::Sources& sources,
           const taint::Analysis& analysis, debugger::Process& process, Ledger& ledger);

  /// They must not overlap. `Subtree{}` is the whole tree.
  void add(std::vector<Subtree> subtrees);
  /// Gives the limit that stopped it, if one did. `pauses` is asked often, and ends it too.
  std::optional<std::string> explore(const std::function<bool()>& pauses = {});
  /// Explores breadth first, until this many paths wait.
  void spread(size_t count);

  size_t waiting() const { return frontier_.size(); }
  /// All that is left to explore.
  std::vector<Subtree> open() const;
  /// Leaves the shallowest path that waits to someone else.
  std::vector<Subtree> giveAway();
  void learn(Answers answers) { guide_.learn(std::move(answers)); }

private:
  void forked(interp::State other, interp::Trace firstEvent) override;
  bool mergesAtDecision(interp::Path& path) override;
  bool mergesAtLoop(interp::Path& path) override;
  bool isNew(interp::BugKind kind, const ir::Place& place) override;
  void endedAtBug(const interp::State& state, interp::BugKind kind, const ir::Place& place,
                  std::optional<interp::Finding> finding) override;
  void leftGap(const interp::Gap& gap) override;
  void leftUnchecked(ir::StatementId statement) override { ledger_.addUnchecked(statement); }
  void asks(Atlas::Labels labels, std::optional<bool> onlyAnswer) override;
  void fixes(solver::Expr holds) override;
  void draws(const std::string& function) override;

  bool followLead();
  void follow(OpenPath path, uint32_t forks);
  void endPath(OpenPath& path, const interp::Ending& ending);
  std::string endAtMerge(OpenPath& path, const Guide::Leaf& leaf);
  std::optional<debugger::Input> oldInputOf(const interp::State& state, const Guide::Leaf& leaf);
  void audit(interp::State merged);
  void reportWrongMerge(const std::string& what, const std::optional<ir::Place>& place);
  std::optional<std::string> reachedLimit();
  uint64_t effort();
  void updateStatistics();

  const RunOptions& options_;
  debugger::Process& process_;
  Ledger& ledger_;
  Observer& observer_;
  const Cancellation& cancellation_;
  solver::Context context_;
  Guide guide_;
  solver::Solver solver_;
  interp::Interpreter interpreter_;
  merge::Merger merger_;
  Surveyor surveyor_;
  Frontier frontier_;
  /// The one being followed.
  OpenPath* current_ = nullptr;
  bool isTraced_ = false;
  bool mergedAtLoop_ = false;
  uint64_t forks_ = 0;
  uint64_t merges_ = 0;
  uint64_t work_ = 0;
  /// Effort as it is, and as the frontier is told of it.
  uint64_t spent_ = 0;
  uint64_t eighths_ = 0;
  /// The counts that the ledger has been given so far.
  Statistics booked_;
  std::map<std::string, double> bookedSeconds_;
  std::chrono::nanoseconds followingTime_{0};
  Cancellation::Clock::time_point nextLook_;
};

} // namespace breakpath::analyzer
