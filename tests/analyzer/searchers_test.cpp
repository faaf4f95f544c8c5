#include "analyzer/searchers/phased.h"

#include <doctest/doctest.h>

#include <random>

using namespace breakpath;
using namespace breakpath::analyzer;
using Ids = std::vector<uint64_t>;

namespace {

/// Paths that are no more than a depth and the node that they wait at.
struct Paths {
  explicit Paths(Searcher& searcher) : searcher(searcher) {}

  void add(uint32_t depth, uint32_t node = 0, Searcher::Arrival arrival = Searcher::Arrival::New) {
    Path& path = all.emplace_back(Path{all.size(), {interp::Memory(nullptr, {})}});
    path.state.depth = depth;
    interp::Frame& frame = path.state.frames.emplace_back().edit();
    frame.routine = &routine;
    frame.pc = ir::NodeId(node);
    searcher.add(path, arrival);
  }
  const Path& take() {
    const Path& path = searcher.select(progress);
    searcher.remove(path);
    return path;
  }
  Ids take(size_t count) {
    Ids ids;
    while (ids.size() < count) ids.push_back(take().id);
    return ids;
  }

  Searcher& searcher;
  SearchProgress progress;
  interp::Routine routine;
  std::deque<Path> all;
};

} // namespace

TEST_CASE("depth-first takes the newest, and breadth-first the shallowest and then the oldest") {
  const auto orderOf = [](Searcher&& searcher) {
    Paths paths(searcher);
    for (const uint32_t depth : {2, 1, 3, 1}) paths.add(depth);
    return paths.take(4);
  };
  CHECK(orderOf(DepthFirstSearcher()) == Ids{3, 2, 1, 0});
  CHECK(orderOf(BreadthFirstSearcher()) == Ids{1, 3, 0, 2});
  CHECK(orderOf(PhasedSearcher()) == Ids{3, 2, 1, 0});
}

TEST_CASE("a fork in a hot loop gets no more turns than one that is reached once") {
  NewCoverageSearcher searcher;
  Paths paths(searcher);
  for (int turn = 0; turn < 50; ++turn) paths.add(1, 10);
  paths.add(99, 20);
  const Path& first = paths.take();
  searcher.noteTurn(first.state);
  CHECK(!searcher.isUntried(first.state));
  CHECK(std::max(first.id, paths.take().id) == 50);
}

TEST_CASE("a loop that forks for ever does not starve the path that waits above it") {
  const auto forksUntilItsTurn = [](const SearchWeights& weights) {
    PhasedSearcher searcher(weights);
    Paths paths(searcher);
    paths.add(1);
    paths.add(1);
    for (const Path* path; (path = &paths.take())->id != 0 && paths.progress.forks < 1000;
         ++paths.progress.forks) {
      paths.add(path->state.depth + 1);
      paths.add(path->state.depth + 1, 0, Searcher::Arrival::Suspended);
    }
    return paths.progress.forks;
  };
  CHECK(forksUntilItsTurn({.firstRound = 100}) == 100);
  CHECK(forksUntilItsTurn({.firstRound = 100'000}) == 1000);
}

TEST_CASE("when forks cover nothing new, a side that no path has taken goes next") {
  PhasedSearcher searcher({.patience = 5});
  Paths paths(searcher);
  paths.add(1, 20);
  for (uint64_t turn = 1; turn < 4; ++turn) {
    paths.add(2, 10);
    CHECK(paths.take().id == turn);
  }
  paths.add(2, 10);
  CHECK(paths.take().id == 0);
}

TEST_CASE("through all phases each path is selected exactly once") {
  PhasedSearcher searcher({.firstRound = 20,
                           .roundGrowth = 5,
                           .breadthPhase = 10,
                           .coverageTurn = 5,
                           .timeToEnd = 10,
                           .patience = 8});
  Paths paths(searcher);
  std::mt19937 random(5);
  std::set<uint64_t> seen;
  for (paths.add(0); seen.size() < paths.all.size(); ++paths.progress.forks) {
    const Path& path = paths.take();
    REQUIRE(seen.insert(path.id).second);
    paths.progress.waysTaken += random() % 50 == 0;
    if (paths.all.size() > 3000) continue;
    paths.add(path.state.depth + 1, random() % 9);
    if (random() % 3 > 0)
      paths.add(path.state.depth + 1, random() % 9, Searcher::Arrival::Suspended);
  }
  CHECK(seen.size() > 3000);
}
