// The paths that wait, and which goes next.
//
// The search is depth-first, true side first. Left alone, that would never come back from a loop
// that input can keep going. So it works in rounds: when a round's effort is spent, the rest of its
// stack is set aside, and the next round starts from the shallowest path that was ever set aside.
// No path is followed twice, paths still reach their ends, and every path gets its turn.
#pragma once

#include "interp/state/state.h"

#include <map>
#include <vector>

namespace breakpath::analyzer {

class Frontier {
public:
  void push(interp::State state) { stack_.push_back(std::move(state)); }

  /// `effort` is all that the search has spent, in forks or their equal.
  interp::State pop(uint64_t effort);

  size_t size() const { return stack_.size() + setAside_.size(); }
  bool empty() const { return size() == 0; }

private:
  static constexpr uint64_t firstRound = 4000;

  std::vector<interp::State> stack_;
  /// By depth, and then oldest first.
  std::multimap<uint32_t, interp::State> setAside_;
  uint64_t roundLength_ = firstRound;
  uint64_t roundEnd_ = firstRound;
};

} // namespace breakpath::analyzer
