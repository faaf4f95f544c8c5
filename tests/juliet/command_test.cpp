// What `breakpath juliet` does with cases that go wrong, and with runs that do.
#include "tests/juliet/scored.h"

#include <doctest/doctest.h>

#include <fmt/core.h>

namespace breakpath::testing {
namespace {

constexpr const char* overflows = "{ char line[4]; int at = 4; line[at] = 0; }";
constexpr const char* fits = "{}";

void writeCase(const Workspace& here, const std::string& name, const char* bad, const char* good) {
  here.write("suite/testcases/CWE121_Own/CWE121_Own__" + name + ".c",
             fmt::format("void helper(void) {}\nvoid bad(void) {}\nvoid good(void) {}\n"
                         "#ifndef OMITBAD\nint main(void) {{ bad(); }}\n"
                         "#else\nint main(void) {{ good(); }}\n#endif\n",
                         overflows, bad, good));
}

TEST_CASE("each failure is scored and reported, and a baseline names those that are new") {
  const Workspace here;
  writeCase(here, "right_01", overflows, fits);
  writeCase(here, "elsewhere_01", "{ helper(); }", overflows);
  writeCase(here, "<broken> & odd_02", "{ oops }", "{ oops }");
  const Scored first = score(here, {"suite"});
  INFO(first.output);
  CHECK(first.status == 1);
  CHECK(first.totals.at("cases") == 3);
  for (const char* total : {"detected", "missed", "false_alarms", "errors"})
    CHECK(first.totals.at(total) == 1);
  CHECK(contains(first.output, "out-of-bounds-write in helper"));
  CHECK(contains(first.output, "does not compile"));
  CHECK(here.must({"xmllint", "--xpath",
                   "concat(count(//testcase), count(//failure), count(//error))", "out/junit.xml"})
            .starts_with("311"));
  CHECK(exists(here / "out/cases/CWE121_Own__elsewhere_01/good-suite/report.json"));
  CHECK_FALSE(exists(here / "out/cases/CWE121_Own__right_01"));

  const Scored same = score(here, {"suite", "--baseline", "out/juliet.json"});
  CHECK(same.status == 0);
  CHECK(contains(same.output, "1 case to score, and 2 kept"));

  writeCase(here, "right_01", fits, fits);
  const Scored worse = score(here, {"suite", "--baseline", "out/baseline.txt"});
  CHECK(worse.status == 1);
  CHECK(contains(worse.output, "regression: CWE121_Own__right_01: was detected clean, is missed"));
  CHECK(contains(worse.output, "1 regression,"));
}

TEST_CASE("a run goes on after an interruption") {
  const Workspace here;
  writeCase(here, "quick_01", overflows, fits);
  REQUIRE(score(here, {"suite"}).status == 0);
  // The compiler waits at this header until it is replaced.
  here.must({"mkfifo", "suite/testcases/CWE121_Own/gate.h"});
  writeCase(here, "held_01", overflows, "\n#include \"gate.h\"\n{}");
  const CommandResult stopped =
      here.run({"sh", "-c",
                R"("$@" & until [ -d out/cases/*held_01 ] || ! kill -0 $!; do sleep 0.05; done
                   kill -TERM $!; wait $!)",
                "sh", Workspace::product(), "juliet", "suite", "--out", "out"});
  CHECK(stopped.status == 3);
  CHECK(contains(readFile(here / "out/juliet.json"), "\"not_run\": 1"));

  remove(here / "suite/testcases/CWE121_Own/gate.h");
  here.write("suite/testcases/CWE121_Own/gate.h", "");
  // As a kill in the middle of a line leaves it.
  here.write("out/journal.jsonl", readFile(here / "out/journal.jsonl") + R"({"format":1,"na)");
  const Scored resumed = score(here, {"suite"});
  CHECK(contains(resumed.output, "1 case to score, and 1 kept"));
  CHECK(resumed.totals.at("detected") == 2);
}

TEST_CASE("what cannot be scored is refused with its cause") {
  const Workspace here;
  writeCase(here, "right_01", overflows, fits);
  here.write("out/notes.txt", "mine");
  const std::pair<Words, const char*> refusals[] = {
      {{"nowhere"}, "is not a folder"},
      {{"out"}, "holds no case"},
      {{"suite", "--cwe", "78"}, "CWE-78 cannot be scored"},
      {{"suite", "--cwe", "122"}, "is selected"},
      {{"suite", "--filter", "("}, "not a regular expression"},
      {{"suite", "--baseline", "out/notes.txt"}, "is not a baseline: line 1"},
      {{"suite"}, "is not empty"}};
  for (const auto& [arguments, cause] : refusals) {
    const Scored scored = score(here, arguments);
    CHECK(scored.status == 2);
    CHECK_MESSAGE(contains(scored.output, cause), scored.output);
  }
  CHECK(readFile(here / "out/notes.txt") == "mine");
}

} // namespace
} // namespace breakpath::testing
