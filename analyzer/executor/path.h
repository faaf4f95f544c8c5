#pragma once

#include "analyzer/executor/seed_map.h"
#include "merge/merger.h"

namespace breakpath::analyzer {

/// A state, and what the executor carries along with it.
struct Path {
  /// Observers keep what they know of a path by it. The true side of a fork keeps the id.
  uint64_t id = 0;
  interp::State state;
  merge::Trail trail;
  PathSeeds seeds;
  /// Set on a path that was merged and is followed all the same, for --verify. It is how many more
  /// forks it and its offspring get before they may merge again.
  std::shared_ptr<int> audit;
};

} // namespace breakpath::analyzer
