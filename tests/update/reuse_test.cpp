// An update leaves out what no edit can affect, and nothing else.
#include "tests/update/project.h"

using namespace breakpath;
using namespace breakpath::testing;

namespace {

const std::string tool = R"(#include <stdio.h>
#include <stdlib.h>
static const char *const names[] = {"one", "t\0wo"};
static int widths[4] = {1, 2, 3, 4};
static int scale = 1;
static int unused(void) { return 1; }
static int count(void) {
  int sum = 0;
  for (int i = 0; i < 5; ++i) if (getchar() > 'm') sum += scale;
  return 100 / (sum - 9);
}
static int look(void) {
  int c = getchar() & 1;
  if (c && getchar() == 'q') return 100 / widths[3];
  if (c && getchar() == 'r') return 100 / (names[1][2] - 'x');
  return 0;
}
static int divide(void) {
  int c = getchar();
  if (c > 'a') return 100 / (c - 'k');
  return 1;
}
int main(void) {
  switch (getchar()) {
  case 'c': return count();
  case 'l': return look();
  case 'd': return divide();
  }
  return 0;
}
)";

struct Pair {
  Written updated, fresh;
};

Pair afterEdit(const std::string& before, const std::string& after, const std::string& level) {
  Project here;
  const std::string run = "run program --stdin 6 --coverage " + level;
  here.compile(before);
  here.make(run + " --out old", "old");
  here.compile(after);
  Pair pair{here.make("update program --from old --out out"),
            here.make(run + " --out fresh", "fresh")};
  INFO(pair.updated.output);
  CHECK(pair.updated.isComplete() == pair.fresh.isComplete());
  CHECK(pair.updated.bugs() == pair.fresh.bugs());
  CHECK(pair.updated.results.reach.branchesReached == pair.fresh.results.reach.branchesReached);
  if (level == "path") CHECK(pair.updated.stats().paths == pair.fresh.stats().paths);
  return pair;
}

} // namespace

TEST_CASE("moved lines and code that nothing reaches cost no query") {
  const auto [updated, fresh] =
      afterEdit(tool, "\n\n" + replaced(tool, "{ return 1; }", "{ return 2; }"), "path");
  CHECK(updated.stats().queries == 0);
  CHECK(updated.reportData.tree.write() == fresh.reportData.tree.write());
  CHECK(updated.reportData.coverage.write() == fresh.reportData.coverage.write());
  CHECK(updated.texts == fresh.texts);
}

TEST_CASE("an edit of one command leaves the others unexplored") {
  for (const char* level : {"path", "error"}) {
    const auto [updated, fresh] = afterEdit(tool, replaced(tool, "c > 'a'", "c > 'b'"), level);
    CHECK(updated.stats().queries * 2 < fresh.stats().queries);
  }
}

TEST_CASE("an edit that reaches unchanged functions through their data is followed there") {
  for (const auto& [old, now] : {std::pair{"scale = 1", "scale = 3"},
                                 {"3, 4}", "3, 0}"},
                                 {"t\\0wo", "t\\0xo"},
                                 {"  switch (", "  scale = 3;\n  switch ("}}) {
    CAPTURE(now);
    CHECK(afterEdit(tool, replaced(tool, old, now), "error").fresh.results.bugs.size() == 2);
  }
}

TEST_CASE("a bug whose test is fixed is still found where no test leads to it") {
  const std::string twice = R"(#include <stdio.h>
static int divide(int c) { return 100 / (c - 'k'); }
static int first(void) { return divide(getchar()); }
static int second(void) { if (getchar() > 9) return divide(getchar()); return 0; }
int main(void) { if (getchar() == 'a') return first(); return second(); }
)";
  CHECK(afterEdit(twice, replaced(twice, "{ return divide(getchar()); }", "{ return 0; }"), "error")
            .updated.bugs() == "2 division-by-zero\n");
}

TEST_CASE("a program that reads a file of the user's is always explored again") {
  Project here;
  here.compile(R"(#include <stdio.h>
int main(void) {
  int c = getchar();
  if (c > 'a') return 100 / (c * 2 - fgetc(fopen("settings", "r"))) > 200;
})");
  here.write("settings", "a");
  CHECK(here.make("run program --stdin 1 --out out").status == 0);
  here.write("settings", "\xf0");
  CHECK(here.make("update program --from out").bugs() == "4 division-by-zero\n");
}
