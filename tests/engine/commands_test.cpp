// What run, replay and sites print and write.
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>
#include <llvm/Support/JSON.h>

#include <algorithm>

namespace breakpath::testing {
namespace {

constexpr const char* seats = R"(#include <stdio.h>
static int seats[10];
static void book(int seat) {
  seats[seat] = 1;
}
int main(void) {
  int quiet = 2 + 3;
  int digit = getchar() - '0';
  if (digit < 0 || digit > 12) return 7;
  book(digit);
  puts("booked");
}
)";

constexpr const char* sensor = R"(#include <stdlib.h>
short sensor(void) { return 20; }
int main(void) {
  short first = sensor();
  if (first == -300 && sensor() == first + 1 && rand() == 77) abort();
}
)";

llvm::json::Object readJson(const std::filesystem::path& file) {
  return *llvm::cantFail(llvm::json::parse(readFile(file))).getAsObject();
}

TEST_CASE("a finding reads like a compiler's, with the input nearest to the edge") {
  const Workspace here;
  here.build("clang-19", seats);
  const Report report = here.analyze({"--stdin", "1"});
  INFO(report.output);
  REQUIRE(report.bugs.size() == 1);
  for (const std::string& part :
       Words{std::string("program.c:4:3: error: write of 4 bytes at offset 40 (index 10) of "
                         "`seats`, which has "
                         "40"),
             "    4 |   seats[seat] = 1;\n      |   ^~~~~~~~~~~\n",
             "program.c:2:12: note: the object is declared here",
             "book at program.c:4:3\n          main at program.c:10:3", "stdin \":\" (1 byte)",
             "replay " + report.bugs[0].test + " program", "1 bug. The exploration is complete"})
    CHECK_MESSAGE(contains(report.output, part), part);
  CHECK_FALSE(contains(report.output, "booked"));
  CHECK_FALSE(contains(report.output, "\x1b"));
}

TEST_CASE("a suite is report.json and a file for each test, named by its content") {
  const Workspace here;
  here.build("gcc", seats);
  const Words flags{"--stdin", "1", "--coverage", "path"};
  const Report report = here.analyze(flags);
  const llvm::json::Object json = readJson(here / "out/report.json");
  CHECK(json.getInteger("format") == 1);
  CHECK(json.getArray("bugs")->front().getAsObject()->getInteger("cwe") == 787);
  CHECK(report.bugs.at(0).file == "program.c");
  for (const char* name :
       {"paths", "merged", "tests", "stops", "launches", "divergences", "queries", "solver_calls",
        "store_hits", "tests_kept", "tests_added", "tests_dropped"})
    CHECK_MESSAGE(report.stats.contains(name), name);

  std::multiset<std::string> outcomes;
  for (const std::string& name : report.tests) {
    const llvm::json::Object test = readJson(here / name);
    CHECK(test.getInteger("format") == 1);
    CHECK(test.getString("stdin"));
    const llvm::json::Object& outcome = *test.getObject("outcome");
    outcomes.insert(outcome.getString("bug") ? outcome.getString("bug")->str()
                                             : std::to_string(*outcome.getInteger("exit_status")));
  }
  CHECK(outcomes == std::multiset<std::string>{"0", "7", "7", "out-of-bounds-write"});
  CHECK(here.analyze(flags).tests == report.tests);

  // A new run takes the place of the old suite.
  here.build("gcc", "int main(void) {}");
  CHECK(here.breakpath({"run", "program", "--out", "out"}).status == 0);
  CHECK(std::distance(std::filesystem::directory_iterator(here / "out/tests"), {}) == 1);
}

TEST_CASE("replay runs tests on any build, and says how they end") {
  const Workspace here;
  here.build("clang-19", seats);
  const std::string test = here.analyze({"--stdin", "1"}).bugs.at(0).test;

  here.must({"gcc", "-O2", "-s", "program.c", "-o", "optimised"});
  const CommandResult quiet = here.breakpath({"replay", test, "optimised"});
  CHECK(quiet.status == 0);
  CHECK(contains(quiet.output, "booked\n"));
  CHECK(contains(quiet.output, "-fsanitize=address"));

  here.must({"gcc", "-fsanitize=address", "program.c", "-o", "sanitized"});
  const CommandResult suite = here.breakpath({"replay", "out", "sanitized"});
  CHECK(suite.status == 1);
  CHECK(contains(suite.output, "global-buffer-overflow"));
  CHECK(contains(suite.output, " run, 1 crashed"));

  here.build("gcc", "int main(void) { for (;;); }");
  const CommandResult hung = here.breakpath({"replay", test, "program", "--max-time", "0.1"});
  CHECK(hung.status == 1);
  CHECK(contains(hung.output, "did not end in time"));
}

TEST_CASE("the result of a function can be input, in a run and in a replay") {
  for (const std::string& compiler : compilers) {
    const Workspace here;
    here.build(compiler, sensor);
    CHECK(here.analyze().status == 0);
    const Report report = here.analyze({"--input-function", "sensor", "--verify"});
    INFO(report.output);
    CHECK(report.complete);
    REQUIRE(report.findings() == std::set<std::string>{"5 abort"});
    CHECK(contains(report.output, "rand() returns 77"));
    const CommandResult replay = here.breakpath({"replay", report.bugs[0].test, "program"});
    CHECK(replay.status == 1);
    CHECK(contains(replay.output, "SIGABRT"));

    here.must({compiler, "-O2", "-s", "program.c", "-o", "stripped"});
    const CommandResult refused = here.breakpath({"replay", report.bugs[0].test, "stripped"});
    CHECK(refused.status == 2);
    CHECK(contains(refused.output, "sensor"));
  }
}

TEST_CASE("source files are a target too, and arguments follow two dashes") {
  const Workspace here;
  here.write("main.c", "int share(int);\nint main(int count, char** words) {\n"
                       "  return count == 3 ? share(words[2][0] - '-') : 0;\n}\n");
  here.write("share.c", "int share(int parts) { return 60 / parts; }\n");
  CHECK(here.breakpath({"run", "main.c", "share.c", "--inputs", "named"}).status == 0);
  const CommandResult result = here.breakpath({"run", "main.c", "share.c", "--", "a", "--stdin"});
  CHECK(result.status == 1);
  CHECK(contains(result.output, "share.c:1:"));
  CHECK(here.breakpath({"replay", "breakpath-out", "main.c", "share.c"}).status == 1);
}

TEST_CASE("sites lists what input reaches, and how") {
  const Workspace here;
  here.build("clang-19", seats);
  const CommandResult result = here.breakpath({"sites", "program"});
  INFO(result.output);
  CHECK(result.status == 0);
  const size_t store = result.output.find("program.c:4:15: input\n    program.c:8:");
  REQUIRE(store != std::string::npos);
  CHECK(contains(result.output.substr(store), "getchar"));
  CHECK_FALSE(contains(result.output, "program.c:7:"));
}

TEST_CASE("control characters in a source line do not reach the terminal") {
  const Workspace here;
  here.build("gcc", "#include <stdio.h>\nint main(void) { return 9 / getchar(); } /* \x1b[2J */\n");
  const Report report = here.analyze();
  CHECK(contains(report.output, "[2J"));
  CHECK_FALSE(contains(report.output, "\x1b"));
}

TEST_CASE("source files of C and of C++ are each compiled as what they are") {
  const Workspace here;
  here.write("part.c", "int share(int new) { return 100 / new; }\n");
  here.write("main.cpp", "#include <cstdio>\nextern \"C\" int share(int);\n"
                         "int main() { return share(getchar() - 7); }\n");
  CHECK(contains(here.breakpath({"run", "main.cpp", "part.c"}).output, "part.c:1:"));
}

} // namespace
} // namespace breakpath::testing

TEST_CASE("--stats names each part of the time") {
  const breakpath::testing::Workspace here;
  here.build("clang-19",
             "#include <stdio.h>\nint main(void) { return getchar() == 'x' ? puts(\"x\") : 0; }");
  const std::string output = here.analyze({"--stats"}).output;
  for (const char* part : {"start-up", "static pass", "debugger", "native execution",
                           "interpretation", "solver ", "writing"})
    CHECK(breakpath::testing::contains(output, std::string("  ") + part));
  CHECK_FALSE(breakpath::testing::contains(here.analyze().output, "start-up"));
}
