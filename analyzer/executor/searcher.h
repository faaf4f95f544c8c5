// The paths that wait, and which goes next.
//
// The search is depth-first, true side first, which finishes subtrees, as merging needs. Left
// alone, that would never come back from a loop that input can keep going. So it works in rounds:
// when a round's effort is spent, the rest of its stack is set aside, and a spell follows. That
// starts breadth first, so every path gets its turn, and goes on with probes: each takes a path
// that NewCoverageHeuristic picks to its end, and sets its forks aside. Spells get most of the
// effort for as long as new branches turn up. Within a round, a side that no path has taken goes
// next whenever many forks have brought nothing new. No path is followed twice.
#pragma once

#include "analyzer/executor/new_coverage.h"
#include "analyzer/executor/seed_map.h"
#include "interp/state/state.h"
#include "merge/merger.h"

#include <map>
#include <vector>

namespace breakpath::analyzer {

struct TreeNode;

struct OpenPath {
  interp::State state;
  merge::Trail trail;
  /// Set on a path that was merged and is followed all the same, to check that. It is how many more
  /// forks it and its offspring get before they may merge again.
  std::shared_ptr<int> audit;
  PathSeeds seeds;
  /// Its place in the execution tree. An audit has none.
  std::shared_ptr<TreeNode> treeNode;
};

class Searcher {
public:
  void push(OpenPath path);

  /// For the path that was followed last, if it has not ended.
  void putBack(OpenPath path);

  /// `effort` is all that the search has spent, in forks or their equal, and `coverage` how many
  /// sides of branches it has taken.
  OpenPath pop(uint64_t effort, uint64_t coverage);
  /// The newest of this round that is wanted, out of its turn.
  std::optional<OpenPath> take(const std::function<bool(const OpenPath&)>& isWanted);

  /// Out of turn. It is likely to have the most work below it.
  OpenPath takeShallowest();

  template <typename Visit>
  void forEach(Visit visit) const {
    for (const auto& [rank, path] : setAside_) visit(path);
    for (const OpenPath& path : stack_) visit(path);
  }

  size_t size() const { return stack_.size() + setAside_.size(); }
  bool empty() const { return size() == 0; }

private:
  static constexpr uint64_t firstRound = 2000;

  void putAside(OpenPath& path);
  void startRound(uint64_t effort);
  OpenPath startProbe();
  void raiseUntried();
  OpenPath choose(uint64_t effort);

  std::vector<OpenPath> stack_;
  /// By depth, and then oldest first.
  std::map<NewCoverageHeuristic::Ticket, OpenPath> setAside_;
  NewCoverageHeuristic heuristic_;
  uint64_t nextSerial_ = 0;
  /// The top of the stack is the path that was followed last.
  bool goesOn_ = false;
  uint64_t coverage_ = 0;
  uint64_t forksWithoutNews_ = 0;
  // In effort.
  uint64_t lastNews_ = 0;
  uint64_t roundLength_ = firstRound;
  uint64_t roundEnd_ = firstRound;
  uint64_t spellEnd_ = 0;
  uint64_t probeEnd_ = 0;
  uint64_t breadthEnd_ = 0;
};

} // namespace breakpath::analyzer
