// The default order. Depth-first search alone would never come back from a loop that input can keep
// going, so three searchers take turns, in rounds: a short breadth-first phase, a phase that looks
// for new coverage, and a depth-first phase. The first round has only the last. When a phase ends,
// the paths on its stack are set aside for the other two searchers. No path is followed twice.
#pragma once

#include "analyzer/searchers/new_coverage.h"

namespace breakpath::analyzer {

/// Lengths are in units of effort, of which one fork takes one.
struct SearchWeights {
  uint64_t workPerUnit = 4000;
  uint64_t unitsPerHardQuery = 4;
  uint64_t unitsPerQueryCost = 8;
  /// A merge needs finished subtrees. So while one in so many forks merges, effort counts so many
  /// times less.
  uint64_t forksPerMerge = 4;
  uint64_t mergingDiscount = 8;

  /// The length of the first round, and what each later one adds to it.
  uint64_t firstRound = 2000;
  uint64_t roundGrowth = 250;
  uint64_t breadthPhase = 1000;
  /// As shares of the round's length.
  struct Phases {
    double coverage;
    double depth;
  };
  /// The first hold if a new branch was taken after the first `earlyShare` of all effort.
  Phases whileCoverageGrows{4, 0.25};
  Phases afterwards{0.125, 1};
  double earlyShare = 0.25;

  /// In the coverage phase, a path is followed for so long. One that has covered something new gets
  /// longer, as only a path that ends leaves a test.
  uint64_t coverageTurn = 500;
  uint64_t timeToEnd = 2000;
  /// The stack grows no deeper than this share of the round's length, which leaves the effort to
  /// finish some of its paths.
  double depthShare = 0.5;
  /// When so many forks in a row cover nothing new, the depth-first phase switches to a side of a
  /// fork that no path has taken. They are forks, as an update makes the same ones with less
  /// effort.
  uint64_t patience = 256;
};

class PhasedSearcher final : public Searcher {
public:
  explicit PhasedSearcher(const SearchWeights& weights = {}) : weights_(weights) {}

  void add(const Path& path, Arrival arrival) override;
  void remove(const Path& path) override;
  const Path& select(const SearchProgress& progress) override;

private:
  uint64_t effortOf(const SearchProgress& progress);
  void startRound(uint64_t effort);
  void setAside(const Path& path);
  void raiseUntried();
  Searcher& searcherFor(uint64_t effort);

  SearchWeights weights_;
  DepthFirstSearcher depthFirst_;
  /// These two hold the same paths.
  BreadthFirstSearcher breadthFirst_;
  NewCoverageSearcher newCoverage_;
  /// The top of the stack is the path that was followed last.
  bool goesOn_ = false;
  uint64_t waysTaken_ = 0;
  uint64_t waitsForCoverage_ = 0;
  uint64_t forksWithoutNews_ = 0;

  /// Effort as it is, and with the discount, times `mergingDiscount`.
  uint64_t spent_ = 0;
  uint64_t charged_ = 0;
  // In effort.
  uint64_t lastNews_ = 0;
  uint64_t roundLength_ = weights_.firstRound;
  uint64_t breadthEnd_ = 0;
  uint64_t coverageEnd_ = 0;
  uint64_t roundEnd_ = weights_.firstRound;
  uint64_t turnEnd_ = 0;
};

} // namespace breakpath::analyzer
