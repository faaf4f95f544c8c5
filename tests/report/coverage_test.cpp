// What a suite records for its reports.
#include "tests/report/reporting.h"

using namespace breakpath;
using namespace breakpath::testing;
using suite::Tree;

namespace {

/// 64 paths, some of which end at a bug, with a refuted branch on each.
const std::string wide = R"(#include <unistd.h>
int main(void) {
  unsigned char in[6];
  int sum = 0;
  read(0, in, sizeof in);
  for (int i = 0; i < 6; ++i)
    if (in[i] > 100) sum += in[i] < 50 ? 7 : 1;
  return 100 / (sum - 5);
}
)";

size_t countOf(const Tree& tree, Tree::End end) {
  size_t count = 0;
  tree.forEachNode([&](const Tree::Node& node) { count += node.end == end; });
  return count;
}

/// All but the tests, which depend on the order of the search.
std::string shapeOf(const Tree& tree) {
  std::string shape;
  tree.forEachNode([&](const Tree::Node& node) {
    shape += static_cast<char>(node.end);
    if (node.step != Tree::none) shape += tree.steps()[node.step].text;
    if (node.test != 0) shape += " tested";
    for (const Tree::Note note : node.notes)
      shape += (note.answer ? " only " : " never ") + tree.steps()[note.step].text;
    shape += '\n';
  });
  return shape;
}

} // namespace

TEST_CASE("the tree has each path with its test, and what was refuted") {
  Reporting here;
  here.compile(cinema);
  const Written run = here.make("run program --stdin 2 --coverage path --out out");
  CHECK(shapeOf(run.reportData.tree) == "f`case 'b'` of `in[0]`\n"
                                        "f`seat > 8`\n"
                                        "x tested\n"
                                        "fout-of-bounds-write\n"
                                        "b tested\n"
                                        "x tested\n"
                                        "f`case 'q'` of `in[0]`\n"
                                        "x tested never `in[0] < 'a'`\n"
                                        "x tested\n");
  std::set<std::string> tests;
  run.reportData.tree.forEachNode([&](const Tree::Node& node) {
    if (node.test != 0) tests.insert(suite::pathOfTest(node.test));
  });
  CHECK(tests.size() == run.tests.size());
  for (const std::string& test : tests) CHECK(run.tests.contains(test));

  REQUIRE(run.results.bugs.size() == 1);
  std::string path;
  for (const suite::Finding::Step& step : run.results.bugs[0].path)
    path += std::to_string(step.location.caret.line) + ' ' + step.what + '\n';
  CHECK(path ==
        "12 `case 'b'` of `in[0]` is true\n13 `main` calls `book`\n6 `seat > 8` is false\n");
}

TEST_CASE("merged paths are leaves of their own kind") {
  Reporting here;
  here.compile(replaced(wide, "100 / (sum - 5)", "0"));
  const Written run = here.make("run program --stdin 6 --out out");
  REQUIRE(run.stats().merged > 0);
  CHECK(countOf(run.reportData.tree, Tree::End::Merged) == run.stats().merged);
  CHECK(countOf(run.reportData.tree, Tree::End::Exit) == run.stats().paths - run.stats().merged);
}

TEST_CASE("workers, jobs, resumed runs and updates record what one run does") {
  Reporting here;
  here.compile(wide);
  const std::string flags = " program --stdin 6 --coverage path --out ";
  const Written whole = here.make("run" + flags + "whole", "whole");
  CHECK(countOf(whole.reportData.tree, Tree::End::Bug) == 6);
  CHECK(countOf(whole.reportData.tree, Tree::End::Exit) == 58);
  const auto checkIsWhole = [&](const Written& other) {
    CHECK(shapeOf(other.reportData.tree) == shapeOf(whole.reportData.tree));
    CHECK(other.reportData.coverage.write() == whole.reportData.coverage.write());
    CHECK(other.results.bugs.at(0).path.size() >= 6);
  };
  checkIsWhole(here.make("run" + flags + "out --jobs 2"));

  const Written cut = here.make("run" + flags + "out --max-paths 9");
  CHECK(countOf(cut.reportData.tree, Tree::End::Open) == cut.progress.open.size());
  checkIsWhole(here.make("run program --resume --out out --max-paths 100"));

  here.make("split" + flags + "jobs --parts 2", "jobs");
  here.make("run program --resume --out jobs/job-1", "jobs/job-1");
  here.make("run program --resume --out jobs/job-2", "jobs/job-2");
  checkIsWhole(here.make("gather jobs --out out"));

  here.make("update program --from whole --out out");
  for (const char* file : {"records/tree.txt", "records/coverage.txt"})
    CHECK(readFile(here / "out" / file) == readFile(here / "whole" / file));
}

TEST_CASE("an update records its changes, and one that changes nothing leaves them") {
  Reporting here;
  here.compile(cinema);
  here.make("run program --stdin 2 --out out");
  const std::string tree = readFile(here / "out/records/tree.txt");
  here.compile("\n" + cinema);
  here.make("update program --from out");
  // Lines that move change the steps, and none of the paths.
  const std::string moved = readFile(here / "out/records/tree.txt");
  CHECK(moved.substr(moved.find('\n', moved.rfind('\t'))) ==
        tree.substr(tree.find('\n', tree.rfind('\t'))));
  CHECK_FALSE(std::filesystem::exists(here / "out/records/changes.txt"));

  here.compile(replaced(replaced(cinema, "seat > 8", "seat > 7"), "return 1", "return 2"));
  std::multiset<std::string> changes;
  for (const suite::Change& change : here.make("update program --from out").reportData.changes)
    changes.insert(change.kind + ' ' + change.detail);
  CHECK(changes.count("fixed-bug out-of-bounds-write") == 1);
  CHECK(changes.count("behaviour exit status 1, now exit status 2") == 1);
  const auto records = here.snapshot("out/records");
  here.make("update program --from out");
  CHECK(here.snapshot("out/records") == records);
  CHECK(has(here.report("out"), "0 bugs new, 1 fixed"));
}

TEST_CASE("an incomplete run says how far it got, and which functions cost input") {
  Reporting here;
  here.write("opaque.c", "int small(int x) { return x & 1; }\n"
                         "int large(const char *p) { return p[0] + p[5]; }");
  here.must(splitWords("clang-19 -O2 -fPIC -shared opaque.c -o opaque.so"));
  here.build("clang-19", R"(#include <unistd.h>
    int small(int), large(const char *);
    int main(void) {
      char one, many[6];
      read(0, &one, 1);
      if (small(one) > 5) return 1;
      read(0, many, 6);
      return large(many);
    })",
             {(here / "opaque.so").string()});
  const Written run = here.make("run program --stdin 7 --out out");
  INFO(run.output);
  CHECK(run.says("Reached 1 of 2 branches (50%)"));
  CHECK(run.says("`large`: 6 bytes in 1 call\n  `small`: 1 byte in 1 call\n"));
  CHECK(has(here.report("out"), "`large`: 6 bytes in 1 call"));
}

TEST_CASE("the branches that only the compiler makes are not counted") {
  Reporting here;
  here.write("words.cpp", R"(#include <cstdio>
    #include <string>
    int main() {
      static std::string first = "a";
      std::string words[] = {"b", "c"};
      delete new int;
      return std::getchar() == words[1][0] ? 1 : 0;
    })");
  const Written run = here.make("run words.cpp --stdin 1 --out out");
  INFO(run.output);
  const std::string tracefile = here.report("out --format lcov");
  CHECK(has(tracefile, "BRF:2\n"));
  CHECK(has(tracefile, "BRH:2\n"));
}

TEST_CASE("a damaged tree is used up to the damage") {
  Reporting here;
  here.compile(cinema);
  here.make("run program --stdin 2 --coverage path --out out");
  here.write("out/records/tree.txt",
             replaced(readFile(here / "out/records/tree.txt"), "\nx=", "\nm="));
  const suite::StoredSuite suite = here.read("out");
  CHECK(countOf(suite.reportData.tree, Tree::End::Merged) == 0);
  CHECK(countOf(suite.reportData.tree, Tree::End::Bug) == 1);
  CHECK(has(here.report("out --format html --out page.html"), "tree.txt has a damaged line"));
}
