// The paths that wait, and which goes next.
//
// The search is depth-first, true side first. Left alone, that would never come back from a loop
// that input can keep going. So it works in rounds: when a round's effort is spent, the rest of its
// stack is set aside, and the next round starts from the shallowest path that was ever set aside.
// No path is followed twice, paths still reach their ends, and every path gets its turn.
#pragma once

#include "analyzer/guide.h"
#include "interp/state/state.h"
#include "merge/merger.h"

#include <map>
#include <vector>

namespace breakpath::analyzer {

struct Stretch;

struct OpenPath {
  interp::State state;
  merge::Trail trail;
  /// Set on a path that was merged and is followed all the same, to check that. It is how many more
  /// forks it and its offspring get before they may merge again.
  std::shared_ptr<int> audit;
  Bearings bearings;
  /// Its place in the execution tree. An audit has none.
  std::shared_ptr<Stretch> stretch;
};

class Frontier {
public:
  void push(OpenPath path) { stack_.push_back(std::move(path)); }

  /// `effort` is all that the search has spent, in forks or their equal.
  OpenPath pop(uint64_t effort);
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
  static constexpr uint64_t firstRound = 4000;

  std::vector<OpenPath> stack_;
  /// By depth, and then oldest first.
  std::multimap<uint32_t, OpenPath> setAside_;
  uint64_t roundLength_ = firstRound;
  uint64_t roundEnd_ = firstRound;
  /// Each later round begins breadth first, or it would serve only one of the shallow paths.
  uint64_t breadthEnd_ = 0;
};

} // namespace breakpath::analyzer
