// Which waiting path is likeliest to reach code that no path has?
//
// Paths are grouped by the side of the fork that they wait at, and within that by their call stack.
// The group that has had the fewest turns goes next. So a side that was never taken comes first,
// and a fork in a hot loop gets no more turns than one that is reached once.
#pragma once

#include "analyzer/searchers/plain.h"

#include <map>
#include <random>
#include <set>
#include <vector>

namespace breakpath::analyzer {

class NewCoverageSearcher final : public Searcher {
public:
  void add(const Path& path, Arrival arrival) override;
  void remove(const Path& path) override { waiting_.remove(path); }
  const Path& select(const SearchProgress&) override;

  /// A path is followed from here, whoever chose it.
  void noteTurn(const interp::State& state);
  /// Whether no path has been followed from the side that this one waits at.
  bool isUntried(const interp::State& state) const;
  /// The last path that was noted has covered something new.
  void reward();

private:
  using Rank = BreadthFirstSearcher::Rank;

  /// Members that have something waiting, by their turns so far.
  template <typename Member>
  struct TurnQueue {
    std::map<uint64_t, Member> members;
    std::set<std::pair<uint64_t, uint64_t>> waiting;

    void setTurns(uint64_t key, uint64_t turns) {
      const uint64_t before = std::exchange(members[key].turns, turns);
      if (waiting.erase({before, key}) > 0) waiting.emplace(turns, key);
    }
  };
  struct Context {
    uint64_t turns = 0;
    std::vector<Rank> ranks;
  };
  struct Side {
    uint64_t turns = 0;
    TurnQueue<Context> contexts;
  };

  /// Each rank is given once, so it may be that of a path which was removed.
  Rank next();

  BreadthFirstSearcher waiting_;
  TurnQueue<Side> sides_;
  uint64_t lastSide_ = 0;
  /// With its default seed, so that runs repeat.
  std::minstd_rand random_;
};

} // namespace breakpath::analyzer
