#include "tests/update/project.h"

using namespace breakpath;
using namespace breakpath::testing;

namespace {

const std::string shop = R"(#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#define CODE 1234567
int main(int argc, char **argv) {
  unsigned in[2];
  if (read(0, in, sizeof in) != sizeof in) return 9;
  if (in[0] * in[0] * 2 == CODE * in[1] * 2 + 1) abort();
  if (in[0] % 1000 == 77) return 100 / (in[1] - 5) > 200;
  if (rand() > 50) puts("dear");
  else puts(argc > 1 ? argv[1] : "cheap");
  return 0;
}
)";
constexpr const char* firstRun = "run program --stdin 8 --out out";
constexpr const char* inPlace = "update program --from out";

} // namespace

TEST_CASE("an unchanged program needs no solver and changes no test") {
  Project here;
  here.compile(shop);
  const Written first = here.make("run program --stdin 8 --coverage path --out out -- plain");
  REQUIRE(first.stats().solverCalls > 0);
  // Its layout is the user's business.
  const std::string name = first.tests.begin()->first;
  here.write("out/" + name, first.texts.at(name) + "\n\n");
  const auto tests = here.snapshot("out/tests");

  const Written second = here.make("update program --from out --out new", "new");
  CHECK(second.stats().solverCalls == 0);
  CHECK(second.stats().testsKept == first.tests.size());
  CHECK(second.answers == first.answers);
  CHECK(here.snapshot("new/tests") == tests);
  CHECK(second.says("0 new, 0 fixed, 1 still there"));

  const auto all = here.snapshot("out");
  CHECK(here.make("update program --from out --check").status == 0);
  CHECK(here.make(inPlace).status == 1);
  CHECK(here.snapshot("out") == all);
  CHECK(here.make("update program --from out --verify --out new", "new").stats().solverCalls > 0);
}

TEST_CASE("a refutation is not trusted once its condition has changed") {
  Project here;
  here.compile(shop);
  const Written first = here.make(firstRun);
  CHECK(first.bugs() == "9 division-by-zero\n");
  const auto before = here.snapshot("out");

  here.compile("\n\n" + replaced(shop, "* 2 + 1", "* 2 + 2"));
  const Written check = here.make("update program --from out --check");
  CHECK(check.status == 1);
  CHECK(check.says("is out of date"));
  CHECK(here.snapshot("out") == before);

  const Written second = here.make("update program --from out --fail-on new");
  CHECK(second.status == 1);
  CHECK(second.bugs() == "10 abort\n11 division-by-zero\n");
  CHECK(second.says("1 new, 0 fixed, 1 still there"));
  CHECK(here.make("update program --from out --fail-on new").status == 0);

  here.compile(replaced(shop, "(in[1] - 5)", "(in[1] | 1)"));
  const Written third = here.make(inPlace);
  CHECK(third.status == 0);
  CHECK(third.says("0 new, 2 fixed, 0 still there"));
  CHECK(here.snapshot("out/tests").size() == third.tests.size());
}

TEST_CASE("a change of output or exit status is told once") {
  Project here;
  here.compile(shop);
  const Written first = here.make("run program --stdin 8 --coverage path --out out");
  here.compile(replaced(replaced(shop, "dear", "costly"), "> 200", "< 200"));
  const Written second = here.make(inPlace);
  INFO(second.output);
  CHECK(second.stats().testsKept == first.tests.size());
  CHECK(second.says("2 tests changed"));
  CHECK(second.says(R"(: other output
    before: "dear\n"
    now:    "costly\n"
    replay: )"));
  CHECK(second.says(": exit status 0, now exit status 1"));
  CHECK(here.make("update program --from out --check").status == 0);
}

TEST_CASE("flags that are given override the suite's, and the rest stay") {
  Project here;
  here.compile(shop);
  here.make("run program --stdin 8 --coverage path --out out -- plain");
  const Written second = here.make("update program --from out --stdin 7..8 --out new", "new");
  CHECK(second.stats().testsAdded == 1);
  CHECK(second.stats().testsDropped == 0);
  CHECK(suite::readFlags(here / "new") == suite::Flags{{"--", {"plain"}},
                                                       {"--coverage", {"path"}},
                                                       {"--inputs", {"auto"}},
                                                       {"--stdin", {"7..8"}}});

  const Written shorter = here.make("update program --from out --stdin 4");
  // That of the bug, which so little input cannot have.
  CHECK(shorter.stats().testsKept == 1);
  CHECK(shorter.tests.size() == 2);
}

TEST_CASE("an update that is cut short drops no test and calls a bug fixed only for its input") {
  Project here;
  here.compile(
      replaced(shop, "  if (in[0] % 1000", "  if (in[1] > 9) return 1;\n  if (in[0] % 1000"));
  const Written first = here.make(firstRun);
  // The bug's own test would find it again at once.
  here.compile(replaced(replaced(shop, "== 77", "== 78"), "  if (in[0] % 1000",
                        "  if (in[1] > 9) return 1;\n  if (in[0] % 1000"));
  const Written second = here.make("update program --from out --max-paths 1");
  CHECK(second.status == 3);
  CHECK(second.stats().testsKept == first.tests.size());
  CHECK(second.says("1 fixed for its input, 0 not found again"));
  CHECK(here.make("run program --resume --out out --max-paths 100").bugs() == first.bugs());
}

TEST_CASE("a bug that a short update did not reach is not new afterwards") {
  Project here;
  const std::string source = replaced(shop, "  if (in[0] % 1000",
                                      "  if (in[1] > 9) return 1;\n  if (in[1] > 8) return 2;\n"
                                      "  if (in[0] % 1000");
  here.compile(source);
  const Written first = here.make(firstRun);
  CHECK(here.make("update program --from out --max-paths 1 --out short", "short").bugs() ==
        first.bugs());
  // The bug's own test now ends where it cannot be followed.
  here.compile(replaced(source, "  if (in[0] % 1000 == 77)",
                        "  if (in[0] % 1000 == 77 && fork()) return 3; if (in[0] % 1000 == 78)"));
  for (const char* limit : {"--max-depth 1", "--max-depth 99 --max-paths 1"}) {
    const Written cut = here.make(std::string("update program --from out ") + limit);
    CHECK(cut.results.bugs.empty());
    CHECK(cut.results.unreachedBugs.size() == 1);
    CHECK(cut.stats().testsDropped == 0);
  }
  const Written whole = here.make("update program --from out --max-paths 99 --fail-on new");
  CHECK(whole.status == 3);
  CHECK(whole.says("0 new, 0 not found again, 1 still there"));
  CHECK(whole.results.unreachedBugs.empty());
}

TEST_CASE("damage is named, and the user's files survive") {
  Project here;
  here.compile(shop);
  const Written first = here.make(firstRun);
  const std::string broken = first.tests.begin()->first;
  here.write("out/" + broken, "{");
  here.write("out/NOTES", "mine");
  here.write("out/tests/0123456789abcdef.json", "mine too");
  std::string answers = readFile(here / "out/records/answers.txt");
  answers[answers.find('\n') + 66] ^= 1;
  here.write("out/records/answers.txt", answers);

  const Written second = here.make(inPlace);
  CHECK(second.says(broken + " is not a valid test"));
  CHECK(second.says("1 damaged line"));
  CHECK(second.damaged.empty());
  CHECK(second.stats().testsKept == first.tests.size() - 1);
  CHECK(second.tests.size() == first.tests.size());
  CHECK(readFile(here / "out/NOTES") == "mine");
  CHECK(readFile(here / "out/tests/0123456789abcdef.json") == "mine too");

  const std::string report = readFile(here / "out/report.json");
  here.write("out/report.json", replaced(report, "\"--stdin\"", "\"--out\""));
  CHECK(has(here.refusal(inPlace), "which no suite keeps"));
  here.write("out/report.json", replaced(report, "\"format\": 1", "\"format\": 2"));
  CHECK(has(here.refusal(inPlace), "has format 2"));
  here.write("out/report.json", report);
  here.write("out/records/answers.txt", "breakpath answers 2\n");
  CHECK(has(here.refusal(inPlace), "has format 2"));
  CHECK(has(here.refusal("update program --from nowhere"), "is not a suite"));
}

TEST_CASE("killed at any renaming, an update leaves the old suite or the new one") {
  Project here;
  here.write("kill.c", R"(#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
int rename(const char *from, const char *to) {
  static int calls;
  if (++calls == atoi(getenv("KILL_AT"))) raise(SIGKILL);
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
})");
  here.must(splitWords("clang-19 -shared -fPIC kill.c -o kill.so"));
  here.compile(shop);
  const Written before = here.make("run program --stdin 8 --out old", "old");
  here.compile(replaced(replaced(shop, "== 77", "== 78"), "return 0", "return 4"));
  const Written after = here.make("update program --from old --out new", "new");
  REQUIRE(before.texts != after.texts);

  for (const int call : {1, 2, 4}) {
    CAPTURE(call);
    std::filesystem::remove_all(here / "out");
    here.must(splitWords("cp -r old out"));
    const Words killed{"env", "LD_PRELOAD=./kill.so", "KILL_AT=" + std::to_string(call),
                       Project::product()};
    CHECK(here.run(killed + splitWords(inPlace)).status == 128 + 9);
    const suite::StoredSuite left = here.read("out");
    const Written& expected = call == 1 ? before : after;
    CHECK(left.texts == expected.texts);
    CHECK(left.damaged.empty());
  }
  here.make(inPlace);
  CHECK(here.snapshot("out/tests") == here.snapshot("new/tests"));
  CHECK_FALSE(std::filesystem::exists(here / "out/.breakpath-committed"));
}
