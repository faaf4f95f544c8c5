#include "tests/update/project.h"

#include <fmt/core.h>

using namespace breakpath;
using namespace breakpath::testing;

namespace {

/// It has forks of the interpreter's own, a bug, results of `rand`, and a length that is input.
/// Decisions on `path` make each side of those forks a path of the source.
const std::string forks = R"(#include <stdlib.h>
#include <unistd.h>
static int one(void) { return 1; }
static int two(void) { return 2; }
static int (*table[600])(void) = {[580] = two, [590] = one, [591] = two};
int main(void) {
  unsigned char in[3] = {0};
  if (read(0, in, 3) < 3) return 255;
  if (in[0] < 90 || in[0] > 91) return in[0] < 90 ? 254 : 253;
  int path = table[500 + in[0]]();
  if (path == 2) path = 3;
  char base[] = "11";
  if (in[1] < 2 || in[1] > 4) return 200 + path * 2 + (in[1] < 2 ? 1 : 0);
  path = path * 5 + strtol(base, 0, in[1]) - 3;
  for (int turn = 0; turn < path; turn++) continue;
  if (rand() % 3 == 1) path += 20;
  path += 100 / in[2] * 0;
  if (in[2] > 7) path += 40;
  return path;
}
)";
constexpr const char* whole = "run program --stdin 2..3 --coverage path";

/// 2,048 slow paths, of which the first has a bug.
const std::string wide = R"(#include <stdlib.h>
#include <unistd.h>
int main(void) {
  unsigned char in[11];
  int bits = 0;
  read(0, in, 11);
  for (int i = 0; i < 11; i++) {
    for (int pause = 0; pause < 1000; pause++) bits += 0;
    if (in[i] > 9) bits |= 1 << i;
  }
  if (bits == 2047) abort();
}
)";

/// A shell that has started a run on `wide` as $run, and waits until that has found the bug.
CommandResult whileRunning(const Project& here, const std::string& flags, const std::string& then) {
  return here.run({"bash", "-c",
                   fmt::format("\"$0\" run program --stdin 11 --coverage path --out out {} >log & "
                               "run=$!; until grep -q abort log || ! kill -0 $run; do sleep 0.01; "
                               "done; {}; wait $run; cat log",
                               flags, then),
                   Project::product()});
}

} // namespace

TEST_CASE("ranges that partition the tree give the paths of a whole run") {
  Project here;
  here.compile(forks);
  const Written all = here.make(fmt::format("{} --out all", whole), "all");
  INFO(all.output);
  REQUIRE(all.isComplete());
  const auto inRange = [&](const std::string& from, const std::string& to) {
    const Written part = here.make(fmt::format("{} --out out --range {}..{}", whole, from, to));
    CHECK(part.isComplete());
    CHECK(part.results.isPartial);
    return part.stats().paths;
  };

  // By the number of paths before each.
  std::map<uint64_t, std::string> bounds;
  auto test = all.tests.begin();
  for (const std::string& name : {all.results.bugs.at(0).test, test->first, (++test)->first})
    bounds[inRange("", "all/" + name)] = "all/" + name;
  REQUIRE(bounds.size() > 1);
  for (auto bound = bounds.begin(); bound != bounds.end(); ++bound) {
    const auto next = std::next(bound);
    const bool isLast = next == bounds.end();
    CHECK(bound->first + inRange(bound->second, isLast ? "" : next->second) ==
          (isLast ? all.stats().paths : next->first));
  }
  CHECK(has(here.refusal(fmt::format("{} --range {}..{}", whole, bounds.rbegin()->second,
                                     bounds.begin()->second)),
            "comes after"));
  CHECK(has(here.refusal("run program --range all"), "FROM..TO"));
}

TEST_CASE("gather names the jobs that are missing or unfinished") {
  Project here;
  here.compile(replaced(wide, "pause < 1000", "pause < 1"));
  here.make("split program --stdin 11 --coverage path --parts 3 --out jobs", "jobs");
  here.make("run program --resume --out jobs/job-1", "jobs/job-1");
  std::filesystem::rename(here / "jobs/job-2", here / "away");
  const Written early = here.make("gather jobs --out out");
  CHECK_FALSE(early.isComplete());
  CHECK(early.says("job-2 is missing"));
  CHECK(early.says("job-3 did not finish"));

  std::filesystem::copy(here / "jobs/job-1", here / "jobs/job-2",
                        std::filesystem::copy_options::recursive);
  CHECK(here.make("gather jobs --out out").says("job-2 is missing"));
  CHECK(has(here.refusal("run program --resume --out jobs"), "was split into jobs"));
  CHECK(has(here.refusal("gather out --out other"), "holds no jobs"));

  CHECK(has(here.refusal("run program --resume --out away --stdin 3"), "other values for --stdin"));
  here.compile(wide);
  CHECK(has(here.refusal("run program --resume --out away"), "another build"));
}

TEST_CASE("an interrupted run goes on where it was") {
  Project here;
  here.compile(wide);
  CHECK(has(whileRunning(here, "", "kill -TERM $run").output, "the run was interrupted"));
  const Written resumed = here.make("run program --resume --out out --jobs 2");
  CHECK(resumed.isComplete());
  CHECK(resumed.stats().paths == 2048);
  CHECK(resumed.tests.size() == 2048);
  CHECK(resumed.bugs() == "11 abort\n");
  CHECK(has(here.refusal("run program --resume --out out"), "no unfinished paths"));
}

TEST_CASE("a worker that dies loses nothing") {
  Project here;
  here.compile(wide);
  const CommandResult result =
      whileRunning(here, "--jobs 2",
                   "for child in $(</proc/$run/task/$run/children); do "
                   "[[ $(</proc/$child/comm) == breakpath ]] && kill -KILL $child && break; done");
  INFO(result.output);
  CHECK(has(result.output, "a worker died"));
  const suite::StoredSuite suite = here.read("out");
  CHECK(suite.results.isComplete());
  CHECK(suite.results.statistics.paths == 2048);
  CHECK(suite.tests.size() == 2048);
}

TEST_CASE("subtrees are found again across the interpreter's own forks and fixed values") {
  Project here;
  for (const std::string& source :
       {forks,
        replaced(forks, "  char base", "  path += getpgid(in[2] + 99999) > 0;\n  char base")}) {
    here.compile(source);
    const Written all = here.make(fmt::format("{} --out all", whole), "all");
    Written part = here.make(fmt::format("{} --out out --max-paths 16", whole));
    while (!part.progress.open.empty()) part = here.make("run program --resume --out out");
    INFO(part.output);
    CHECK(part.stats().paths == all.stats().paths);
    CHECK(part.results.incompleteBecause.size() == all.results.incompleteBecause.size());
    CHECK(part.bugs() == all.bugs());
  }
}
