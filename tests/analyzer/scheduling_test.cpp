// Who gets the time: hard queries beside easy ones, and the exploration beside its helpers.
#include "analyzer/executor/deferral.h"
#include "analyzer/hybrid/scheduler.h"
#include "analyzer/hybrid/shortening.h"
#include "analyzer/hybrid/tree_size.h"

#include <doctest/doctest.h>

namespace breakpath::analyzer {
namespace {

constexpr Deferrals::Line hardLine{ir::FileId{0}, 7}, otherLine{ir::FileId{0}, 9};

TEST_CASE("a query that runs out waits for more effort, and at last gets the whole time") {
  Deferrals deferrals(std::chrono::seconds(10));
  const auto effortAt = [&](Deferrals::Line line) {
    return deferrals.effortAt([&] { return line; });
  };
  const solver::Effort first = effortAt(hardLine);
  REQUIRE(first);
  deferrals.add(1, hardLine);
  CHECK(effortAt(hardLine) < first);
  CHECK(effortAt(otherLine) == first);
  CHECK_FALSE(deferrals.select({}, true));
  CHECK(deferrals.select({.forks = 1'000'000}, true) == 1);
  CHECK(deferrals.remove(1));
  CHECK(effortAt(hardLine) > first);
  deferrals.add(1, hardLine);
  deferrals.add(2, otherLine);
  CHECK(deferrals.select({}, false) == 2);
  deferrals.remove(2);
  CHECK(deferrals.select({}, false) == 1);
  CHECK_FALSE(effortAt(hardLine));
}

/// The share of 100 s that the exploration gets.
double explorationsShare(const Scheduler::Outlook& outlook, bool othersFindMore = false,
                         bool explorationFindsMore = false) {
  constexpr double step = 0.01;
  Scheduler scheduler;
  scheduler.setOutlook(outlook);
  for (int turn = 0; turn < 10'000; ++turn) {
    if (othersFindMore) scheduler.keepHope();
    if (explorationFindsMore) scheduler.reward(Scheduler::Exploring);
    scheduler.charge(scheduler.isExplorationDue()
                         ? Scheduler::Exploring
                         : scheduler.select({true, false, false, true, true}),
                     step);
  }
  return scheduler.spentOn(Scheduler::Exploring) / 100;
}

TEST_CASE(
    "the exploration keeps the time unless the others are ahead of it, and still get further") {
  CHECK(explorationsShare({}) > 0.93);
  CHECK(explorationsShare({.isFar = true}) > 0.9);
  CHECK(explorationsShare({.lead = 200}, true) < 0.1);
  CHECK(explorationsShare({.lead = 200}) > 0.85);
}

TEST_CASE("an exploration that finds new branches keeps its share, unless it is far behind") {
  CHECK(explorationsShare({.isFar = true, .lead = 20}, true, true) > 0.25);
  CHECK(explorationsShare({.isFar = true, .lead = 400}, true, true) < 0.1);
}

TEST_CASE("a very long compile for the fuzzer waits until the exploration has had its share") {
  Scheduler scheduler;
  scheduler.charge(Scheduler::Exploring, 0.2);
  scheduler.charge(Scheduler::Solving, 5);
  CHECK(scheduler.mayOthersTake(1));
  CHECK_FALSE(scheduler.mayOthersTake(10));
  scheduler.charge(Scheduler::Exploring, 2);
  CHECK(scheduler.mayOthersTake(10));
}

TEST_CASE("a long compile for the fuzzer does not end the hope in it") {
  Scheduler scheduler;
  scheduler.setOutlook({.isFar = true});
  scheduler.charge(Scheduler::Fuzzing, 3);
  scheduler.forgive(Scheduler::Fuzzing);
  scheduler.charge(Scheduler::Exploring, 1);
  CHECK_FALSE(scheduler.isExplorationDue());
}

/// Explores a full tree depth-first, until so many paths have ended.
void descend(TreeSize& tree, uint32_t depth, uint32_t height, int& paths) {
  if (paths == 0) return;
  if (depth == height) return --paths, tree.ended(depth);
  tree.forked(depth + 1);
  for (int side = 0; side < 2; ++side) descend(tree, depth + 1, height, paths);
}

TEST_CASE("what is left of a tree is estimated from the part that was explored") {
  const auto leftAfter = [](uint32_t height, int paths) {
    TreeSize tree;
    descend(tree, 0, height, paths);
    return tree.leftPerExplored();
  };
  CHECK(leftAfter(12, 1 << 12) == 0);
  CHECK(leftAfter(12, 1 << 10) == doctest::Approx(3).epsilon(0.01));
  CHECK(leftAfter(60, 1 << 10) > 1e14);
}

TEST_CASE("shortening keeps only what the bug needs") {
  const auto fails = [](const debugger::Input& input) {
    const size_t open = input.standardInput.find("((");
    return open != std::string::npos && open > 0 &&
           input.standardInput.find(']', open) != std::string::npos;
  };
  CHECK(shorten({"\x80\x81\x82((some [long] text)\xff"}, 0, fails).standardInput == "a((]");
  CHECK(shorten({"x((]"}, 2, fails).standardInput == std::string("\0((]", 4));
}

} // namespace
} // namespace breakpath::analyzer
