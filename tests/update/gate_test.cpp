// What makes `run` and `update` fail a build, and what does not.
#include "tests/update/project.h"

using namespace breakpath;
using namespace breakpath::testing;

namespace {

/// One path does not come to the read, but the seed does.
const std::string parser = R"(#include <stdio.h>
int main(void) {
  char seen[12] = {0};
  int count = 0;
  for (int c; (c = getchar()) != EOF; ++count) if (c > 'm') putchar('x');
  if (count == 12 && seen[count]) return 2;
  return 0;
}
)";
const std::string twoBugs = R"(#include <stdio.h>
#include <stdlib.h>
static int share(int c) { return 100 / (c - 'a'); }
int main(void) {
  int c = getchar();
  if (c == 'x') abort();
  if (c == 1000) return 7;
  return share(c) > 200;
}
)";

} // namespace

TEST_CASE(
    "a fix is told for its input, and its reversal fails the gate however little is explored") {
  Project here;
  const std::string shortUpdate = "update program --from out --fail-on new --max-paths 1";
  here.compile(parser);
  here.write("seed", "twelve bytes");
  REQUIRE(here.make("run program --stdin 0..40 --seed seed --max-paths 1 --out out").bugs() ==
          "6 out-of-bounds-read\n");

  here.compile(replaced(parser, "seen[12]", "seen[13]"));
  const Written fixed = here.make(shortUpdate);
  CHECK(fixed.status == 3);
  CHECK(fixed.says("fixed for its input: program.c:6"));
  CHECK(fixed.results.unreachedBugs.empty());
  // Not even the least limit drops that test.
  CHECK(here.make(shortUpdate + " --max-tests 0").status == 3);

  here.compile(parser);
  const Written reverted = here.make(shortUpdate);
  CHECK(reverted.status == 1);
  CHECK(reverted.says("1 new"));
}

TEST_CASE("an old test that has no time to run is named, and fails the example's check") {
  Project here;
  const std::string source = R"(#include <stdio.h>
int main(void) {
  if (getchar() == 'x') for (volatile unsigned long i = 0; i < 1; ++i) continue;
  return 0;
})";
  here.compile(source);
  here.make("run program --stdin 1 --out out");
  here.compile(replaced(source, "i < 1", "i < -1UL"));
  // The longer limit is for a busy machine. After 10 s the test would have run, as a hang.
  const std::array<std::string, 2> limits{"0.5", "6"};
  Written slow;
  for (const std::string& seconds : limits) {
    std::filesystem::remove_all(here / "new");
    slow = here.make("update program --from out --out new --max-time " + seconds, "new");
    if (slow.results.testsNotRun.size() <= 1) break;
  }
  INFO(slow.output);
  CHECK(slow.status == 3);
  REQUIRE(slow.results.testsNotRun.size() == 1);
  CHECK(slow.says("1 old test did not run"));
  CHECK(slow.says(slow.results.testsNotRun[0]));

  const std::string path = std::filesystem::path(Project::product()).parent_path();
  const std::string script = SOURCES "/examples/ci/check";
  const auto check = [&](const std::string& seconds) {
    return here.run(
        {"PATH=" + path + ":/usr/bin:/bin", script, "./program", "out", "--max-time", seconds});
  };
  CHECK(std::ranges::any_of(limits, [&](const std::string& seconds) {
    return has(check(seconds).output, "::error::Not all old tests ran");
  }));
  here.compile(source);
  CHECK(check("30").status == 0);
}

TEST_CASE("a suppressed bug is listed and fails nothing, wherever its line has moved") {
  Project here;
  here.compile(twoBugs);
  here.write(".breakpath-suppress", "\xef\xbb\xbf# known\r\n"
                                    "division-by-zero share program.c: callers check: always\r\n"
                                    "\r\nleak\t*\tsrc/*.c:\tlater\r\n");
  const Written first = here.make("run program --out out");
  CHECK(first.status == 1);
  CHECK(first.says("1 bug besides 1 suppressed"));
  CHECK(first.says("division-by-zero: callers check: always"));
  CHECK(first.says(".breakpath-suppress:4: leak"));

  here.write("all", "* * program.c: accepted\n");
  here.compile("\n\n" + twoBugs);
  const Written second = here.make("update program --from out --suppress all --stop-at-bug");
  CHECK(second.status == 0);
  CHECK(second.results.bugs.size() == 2);
  CHECK(second.results.unusedSuppressions.empty());
  CHECK(here.make("update program --from out").status == 0);
  const std::string sarif = here.breakpath(splitWords("report out --format sarif")).output;
  for (const char* part : {R"("justification": "accepted")", R"("baselineState": "unchanged")",
                           "primaryLocationLineHash"})
    CHECK_MESSAGE(has(sarif, part), part);

  for (const auto& [entry, complaint] :
       {std::pair{"abort main program.c", "bad:1: the entry has no reason"},
        {"\nabort main: why", "bad:2: this is not an entry"},
        {"overflow main a.c: why", "no kind of bug called overflow"}}) {
    here.write("bad", entry);
    CHECK(has(here.refusal("run program --suppress bad"), complaint));
  }
  CHECK(has(here.refusal("run program --suppress missing"), "cannot read missing"));
}

TEST_CASE("SARIF tells a new finding from an old one") {
  Project here;
  here.compile(replaced(twoBugs, "abort()", "return 1"));
  here.make("run program --out out");
  CHECK_FALSE(has(here.breakpath(splitWords("report out --format sarif")).output, "baselineState"));
  here.compile(twoBugs);
  here.make("update program --from out");
  const std::string sarif = here.breakpath(splitWords("report out --format sarif")).output;
  CHECK(has(sarif, R"("baselineState": "new")"));
  CHECK(has(sarif, R"("baselineState": "unchanged")"));
}

TEST_CASE("too little coverage fails a run") {
  Project here;
  here.compile(replaced(replaced(twoBugs, "abort()", "return 1"), "c - 'a'", "c | 1"));
  CHECK(here.make("run program --cflags= --min-coverage 75 --out out").status == 0);
  const Written demanding = here.make("update program --from out --min-coverage 76%");
  CHECK(demanding.status == 1);
  CHECK(demanding.says("Only 75.0% of the branches"));
  CHECK(has(here.refusal("run program --min-coverage 101"), "from 0 to 100"));
}

TEST_CASE("addresses in the output are no change of behaviour") {
  Project here;
  const std::string source = R"(#include <stdio.h>
int main(void) { int c = getchar(); printf("%p %d\n", (void *)&c, c > 0); }
)";
  here.compile(source);
  here.make("run program --stdin 1 --out out");
  const auto check = [&] {
    return here.run({"PADDING=" + std::string(5000, 'x'), Project::product(), "update", "program",
                     "--from", "out", "--check"});
  };
  CHECK(check().status == 0);
  here.compile(replaced(source, "%p %d", "%p: %d"));
  CHECK(has(check().output, R"(now:    "0x...: 0\n")"));
}

TEST_CASE("output that differs from run to run is said to, and is no change") {
  Project here;
  here.compile(R"(#include <stdio.h>
#include <sys/auxv.h>
int main(void) { printf("%lu\n", *(unsigned long *)getauxval(AT_RANDOM)); }
)");
  here.make("run program --out out");
  const Written again = here.make("update program --from out --check");
  CHECK(again.says("0 tests changed"));
  CHECK(again.says("differs from run to run"));
}

TEST_CASE("the gate holds for a suite of several functions") {
  Project here;
  const std::string library = "static int share(int n) { return 100 / n; }\n"
                              "int first(int n) { return share(n); }\n"
                              "int second(int n) { return n > 0 ? share(n) : 0; }\n";
  const std::string gate = "update lib.c --from out --fail-on new --out new";
  here.write("lib.c", library);
  here.write("known", "division-by-zero share lib.c: accepted\nleak * *: unused\n");
  const Written first = here.make("run lib.c --function * --suppress known --out out");
  CHECK(first.status == 0);
  CHECK(first.says("known:2: leak"));
  CHECK_FALSE(first.says("known:1:"));
  CHECK(has(here.breakpath(splitWords("report out --format html")).output,
            "the calls that are assumed for each function"));
  here.write("known", "junk\n");
  CHECK(has(here.refusal(gate), "this is not an entry"));
  here.write("known", "");

  // A known bug gets two more callers.
  here.write("lib.c",
             replaced(library, "n > 0", "n >= 0") + "int third(int n) { return share(n); }\n");
  CHECK(here.make(gate, "new").status == 0);

  here.write("lib.c", replaced(library, ": 0;", ": 7 % (n + 1);"));
  const Written broken = here.make(gate, "new");
  CHECK(broken.status == 1);
  CHECK(has(here.breakpath(splitWords("report new --format sarif")).output,
            R"("baselineState": "new")"));

  // The old tests of a function that can no longer be called do not run.
  here.write("lib.c", replaced(library, "second(int n)", "second(int n, ...)"));
  const Written lost = here.make(gate, "new");
  CHECK(lost.status == 3);
  CHECK(lost.results.testsNotRun.size() == 2);
  CHECK(lost.says("Write a harness"));
}
