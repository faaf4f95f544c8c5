// A searcher says which waiting path goes next, and nothing else. It sees counts and never the
// clock, so that a run repeats.
#pragma once

#include "analyzer/executor/path.h"

namespace breakpath::analyzer {

/// What the executor has done so far.
struct SearchProgress {
  uint64_t forks = 0;
  uint64_t merges = 0;
  /// How often a path could have been finished by a proof, but for a branch that none has taken.
  uint64_t waitsForCoverage = 0;
  /// Those, and the paths that a proof did finish.
  uint64_t proofs = 0;
  /// Nodes interpreted, and native runs at what they cost in nodes.
  uint64_t work = 0;
  /// As in SolverStatistics.
  uint64_t hardQueries = 0;
  uint64_t queryCost = 0;
  /// Sides of branches that some path has taken.
  uint64_t waysTaken = 0;
};

class Searcher {
public:
  /// A path that has had its turn and has not ended is Suspended.
  enum class Arrival : bool { New, Suspended };

  virtual ~Searcher() = default;

  /// The path stays where it is, and as it is, until it is removed.
  virtual void add(const Path& path, Arrival arrival) = 0;
  virtual void remove(const Path& path) = 0;
  /// One of those that wait, of which there is at least one. It is removed next.
  virtual const Path& select(const SearchProgress& progress) = 0;
  /// How many forks the path that was selected may make before it waits again.
  virtual uint32_t forksInTurn() const { return 16; }
};

} // namespace breakpath::analyzer
