#include "analyzer/executor/executor.h"

#include "analyzer/searchers/plain.h"
#include "tests/interp/simulated.h"

#include <doctest/doctest.h>

using namespace breakpath;
using namespace breakpath::analyzer;
using Statuses = std::vector<int>;

namespace {

/// Eight paths, which exit with 7 down to 0 in the order of the tree.
const std::string threeBits =
    "int n = 0; for (int i = 0; i < 3; ++i) { n *= 2; if (in[i]) ++n; } return n;";

/// The input of the path that exits with `status`.
suite::Assignment inputFor(int status) {
  suite::Assignment input;
  for (int i = 0; i < 3; ++i)
    if (status >> (2 - i) & 1) input[fmt::format("stdin[{}]", i)] = 9;
  return input;
}

struct Run : Observer {
  explicit Run(const std::string& body = threeBits,
               const Executor::Options& options = {merge::Coverage::Path})
      : program(body, "int table[8];"),
        executor(program.environment, seedMap, searcher, {this}, options) {}

  const Statuses& explore(std::vector<suite::Subtree> subtrees = {{}}, size_t mostExits = 100) {
    executor.add(initialState(program.environment), std::move(subtrees));
    executor.run([&] { return exits.size() < mostExits; });
    return exits;
  }

  void started(const Path&) override { ++alive; }
  void forked(const Path&, const Path&) override { ++alive; }
  void removed(const Path&) override { --alive; }
  void reachedBug(const Path&, BugLeaf& leaf) override {
    ++(leaf.finding ? findings : repeatedBugs);
  }
  void ended(const Path&, const interp::Ending& ending, Leaf& leaf) override {
    if (!ending.exitStatus || !leaf.seeds.isWanted) return;
    exits.push_back(*ending.exitStatus);
    if (leaf.seeds.test) withOldTest.push_back(*ending.exitStatus);
  }
  void incomplete(const Path*, const interp::Incompleteness& reason, bool isFirst) override {
    if (isFirst) reasons.push_back(reason.message);
  }

  test::Simulated program;
  SeedMap seedMap{program.terms};
  DepthFirstSearcher searcher;
  Executor executor;
  Statuses exits, withOldTest;
  std::vector<std::string> reasons;
  int alive = 0, findings = 0, repeatedBugs = 0;
};

} // namespace

TEST_CASE("the executor follows each path once, and tells of its start and its end") {
  Run run;
  CHECK(run.explore() == Statuses{7, 6, 5, 4, 3, 2, 1, 0});
  CHECK(run.executor.progress().forks == 7);
  CHECK(run.alive == 0);
}

TEST_CASE("a bug is confirmed once, and can end the exploration") {
  const std::string body = "if (in[0]) in[2] = 0; table[in[1]] = 1; return 0;";
  Run all(body);
  all.explore();
  CHECK(all.findings == 1);
  CHECK(all.repeatedBugs == 1);
  Run first(body, {.stopsAtFinding = true});
  CHECK(first.explore().empty());
  CHECK(first.executor.waiting() == 1);
}

TEST_CASE("a path that is too deep is dropped, with one reason for all") {
  Run run(threeBits, {merge::Coverage::Path, 2});
  CHECK(run.explore().empty());
  CHECK(run.reasons == std::vector<std::string>{"a path has more than 2 forks (--max-depth)"});
}

TEST_CASE("an old test arrives at the leaf of its own path") {
  suite::Suite earlier;
  earlier.add({.input = {std::string("\1\0\1\0", 4)}});
  Run run;
  run.seedMap.addSuite(earlier, run.program.options.input);
  run.explore();
  CHECK(run.withOldTest == Statuses{5});
}

TEST_CASE("ranges divide the paths, wherever they are cut") {
  for (int cut = 0; cut < 8; ++cut) {
    Run before;
    Run after;
    before.seedMap.setRange({.to = inputFor(cut)});
    after.seedMap.setRange({.from = inputFor(cut)});
    Statuses both = before.explore();
    std::ranges::copy(after.explore(), std::back_inserter(both));
    CHECK(both == Statuses{7, 6, 5, 4, 3, 2, 1, 0});
    CHECK(after.exits.front() == cut);
    CHECK(before.alive + after.alive == 0);
  }
}

TEST_CASE("another executor finds the open subtrees again, and nothing else") {
  Run first;
  first.explore({{}}, 3);
  Run helper;
  CHECK(helper.explore(first.executor.giveAway()) == Statuses{3, 2, 1, 0});
  Run resumed;
  CHECK(resumed.explore(first.executor.open()) == Statuses{4});
  CHECK(resumed.reasons.empty());

  Run otherProgram("if (in[3]) return 1; return 0;");
  otherProgram.explore(first.executor.open());
  CHECK(otherProgram.reasons ==
        std::vector<std::string>{"an unfinished path was not found again where it was"});
}
