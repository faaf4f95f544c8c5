// A suite in version control: its size, its paths, and its diffs.
#include "tests/update/project.h"

using namespace breakpath;
using namespace breakpath::testing;

namespace {

const std::string ladder = R"(#include <assert.h>
#include <stdio.h>
#include <limit.h>
int main(void) {
  int score = 0;
  for (int i = 0; i < 6; ++i) score = score * 2 + (getchar() > 'm' ? 1 : 0);
  assert(score != LIMIT);
  if (score == 7) printf("%s: seven\n", __FILE__);
  return 0;
}
)";

void checkOut(const Project& here, const std::string& source) {
  here.write("include/limit.h", "#define LIMIT 40\n");
  here.write("src/program.c", source);
  here.must(
      {"gcc", "-g", "-I" + (here / "include").string(), here / "src/program.c", "-o", "program"});
}

void copySuite(const Project& from, const Project& to) {
  for (const auto& [name, text] : from.snapshot("out"))
    if (name != "records/progress.json") to.write("out/" + name, text);
}

} // namespace

TEST_CASE("a suite names no folder of its checkout, and an update in another changes nothing") {
  for (const std::string limit : {"", " --max-paths 20 --search symbolic"}) {
    CAPTURE(limit);
    Project first, second;
    checkOut(first, ladder);
    first.write("seed", "zazaaa");
    first.write("seven", "aaazzz");
    const std::string folder = (first / "").parent_path();
    const Written made = first.make(fmt::format(
        "run {0}/program --stdin 6 --seed seed --seed seven --out out --cflags=-I{0}/include{1}",
        folder, limit));
    CHECK(made.results.bugs.at(0).location.file == first / "src/program.c");
    for (const auto& [name, text] : first.snapshot("out")) CHECK_MESSAGE(!has(text, folder), name);

    checkOut(second, ladder);
    copySuite(first, second);
    const auto before = second.snapshot("out");
    const Written again = second.make("update program --from out --fail-on new --max-time 50");
    INFO(again.output);
    CHECK(again.says("out is as it was"));
    CHECK(second.snapshot("out") == before);
    CHECK(again.options.sources.flags == Words{"-I" + (second / "include").string()});
    CHECK(has(second.must({"env", "-C", "/", Project::product(), "report", second / "out"}),
              "assert(score != LIMIT);"));
  }
}

TEST_CASE("git leaves the open paths out, and a suite without them says what to do") {
  Project first, second;
  checkOut(first, ladder);
  first.make("run program --stdin 6 --max-paths 3 --out out --cflags=-Iinclude");
  first.must(splitWords("git init --quiet"));
  CHECK(first.must(splitWords("git check-ignore out/records/progress.json out/report.json")) ==
        "out/records/progress.json\n");
  copySuite(first, second);
  checkOut(second, ladder);
  CHECK(has(second.refusal("run program --resume --out out"), "use `breakpath update`"));
  CHECK(second.read("out").results.isCutShort());

  // As when a checkout brings a later suite.
  const std::string stale = readFile(first / "out/records/progress.json");
  first.make("run program --resume --max-paths 3 --out out");
  first.write("out/records/progress.json", stale);
  CHECK(first.read("out").progress.open.empty());
}

TEST_CASE("tests of bugs and of new branches stay whatever --max-tests is") {
  Project here;
  checkOut(here, ladder);
  const std::string run = "run program --stdin 6 --coverage path --cflags=-Iinclude --out out";
  const Written all = here.make(run);
  CHECK(all.tests.size() == 64);
  const Written least = here.make(run + " --max-tests 0");
  CHECK(least.isComplete());
  CHECK(least.stats().paths == 64);
  CHECK(least.tests.size() <= 6);
  CHECK(least.tests.contains(least.results.bugs.at(0).test));
  CHECK(here.snapshot("out/tests").size() == least.tests.size());
  const Written seeded = here.make(
      "run program --stdin 6 --cflags=-Iinclude --seed out --max-paths 1 --out seeded", "seeded");
  CHECK(seeded.results.reach.branchesReached == all.results.reach.branchesReached);
  CHECK(here.make(run + " --max-tests 10").tests.size() == least.tests.size() + 10);
  CHECK(here.make("update program --from out --check").status == 0);
}

TEST_CASE("what a program prints of the user's files and variables is not recorded") {
  Project here;
  here.write("private", "in-a-file");
  here.compile(R"(#include <stdio.h>
#include <stdlib.h>
int main(void) {
  char text[20] = "plain";
  int c = getchar();
  if (c == 'v') puts(getenv("TOKEN"));
  if (c == 'f') fgets(text, sizeof text, fopen("private", "r"));
  puts(text);
})");
  here.run(Words{"TOKEN=in-a-variable", Project::product()} +
           splitWords("run program --inputs named --stdin 1 --out out"));
  CHECK(here.read("out").behaviours.size() == 3);
  CHECK(has(readFile(here / "out/records/behaviours.txt"), "plain"));
  for (const auto& [name, text] : here.snapshot("out")) CHECK_MESSAGE(!has(text, "in-a-"), name);
}

TEST_CASE("suites of release 0.1.0 open whole") {
  const std::filesystem::path released = SOURCES "/tests/update/released";
  const auto complain = [](const std::string& damage) { FAIL(damage); };
  const suite::StoredSuite unfinished = suite::readSuite(released / "unfinished", complain);
  CHECK(unfinished.tests.size() == unfinished.results.statistics.tests);
  REQUIRE_FALSE(unfinished.progress.open.empty());
  CHECK(unfinished.progress.open.front().conditions > 0);
  const suite::StoredSuite old = suite::readSuite(released / "finished", complain);
  CHECK(old.tests.size() == old.results.statistics.tests);
  CHECK(old.behaviours.size() == old.tests.size() - 1);
  CHECK_FALSE(old.answers.empty());
  CHECK_FALSE(old.reportData.tree.isEmpty());

  Project here;
  const std::string source = readFile(released / "program.c");
  here.compile(source);
  here.must({"cp", "-r", released / "finished", "out"});
  CHECK(has(here.breakpath(splitWords("report out")).output, "100 / (in[1] - 5)"));
  CHECK(here.make("update program --from out --check").status == 0);
  here.compile(replaced(source, "cheap", "free"));
  const Written updated = here.make("update program --from out --fail-on new");
  CHECK(updated.status == 0);
  CHECK(updated.stats().testsKept == old.tests.size());
  CHECK(updated.stats().solverCalls == 0);
  CHECK(updated.says("1 test changed"));
  CHECK_FALSE(has(readFile(here / "out/report.json"), "/srv"));
}
