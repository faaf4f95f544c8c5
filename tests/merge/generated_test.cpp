// Holds the coverage levels against each other, and `path` against running every input.
// BREAKPATH_PROGRAMS and BREAKPATH_SEED choose a larger or another sample.
#include "suite/test.h"
#include "tests/engine/harness/workspace.h"
#include "tests/merge/generator.h"

#include <doctest/doctest.h>

#include <cstdlib>
#include <sstream>

using namespace breakpath;
using namespace breakpath::testing;

namespace {

constexpr unsigned programsInFile = 10;

struct Verdict {
  std::set<std::string> bugs;
  std::set<std::string> branches;
};

Verdict parseVerdict(const std::string& output) {
  Verdict verdict;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);)
    (line.starts_with("branch") ? verdict.branches : verdict.bugs).insert(line);
  return verdict;
}

Verdict judgeSuite(const Workspace& here, const Report& report) {
  std::string inputs;
  for (const std::string& test : report.tests)
    inputs += suite::readTest(here / test).input.standardInput;
  here.write("inputs", inputs);
  return parseVerdict(here.must({"sh", "-c", "./judge < inputs"}));
}

std::string differences(const std::set<std::string>& found, const std::set<std::string>& wanted) {
  std::string text;
  for (const std::string& item : found)
    if (!wanted.contains(item)) text += " +" + item;
  for (const std::string& item : wanted)
    if (!found.contains(item)) text += " -" + item;
  return text;
}

uint64_t fromEnvironment(const char* name, uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text ? std::strtoull(text, nullptr, 10) : otherwise;
}

} // namespace

TEST_CASE("each coverage level keeps its guarantee on generated programs") {
  const uint64_t firstSeed = fromEnvironment("BREAKPATH_SEED", 0);
  const uint64_t programs = fromEnvironment("BREAKPATH_PROGRAMS", 40);
  std::map<std::string, int64_t> totals;
  for (uint64_t seed = firstSeed; seed < firstSeed + programs; seed += programsInFile) {
    const uint64_t file = seed / programsInFile;
    const unsigned inputBytes = file % 2 == 0 ? 2 : 5;
    const Workspace here;
    here.build(compilers[file / 2 % 2], generatePrograms(seed, programsInFile, inputBytes),
               {"-lm"});
    here.must({"gcc", "-w", "-DJUDGE", "program.c", "-lm", "-o", "judge"});

    Verdict truth;
    for (const std::string level : {"path", "context", "error", "branch"}) {
      CAPTURE(seed);
      CAPTURE(level);
      const Report report =
          here.analyze({"--stdin", std::to_string(1 + inputBytes), "--coverage", level}, level);
      INFO(report.output.substr(report.output.rfind("The exploration")));
      CHECK(report.complete);
      const Verdict ofSuite = judgeSuite(here, report);
      if (level == "path")
        truth = inputBytes == 2 ? parseVerdict(here.must({"./judge", "all"})) : ofSuite;
      CHECK(differences(ofSuite.branches, truth.branches) == "");
      if (level != "branch") CHECK(differences(report.findings(), truth.bugs) == "");
      totals[level] += report.stats.at("paths");
    }
    totals["bugs"] += static_cast<int64_t>(truth.bugs.size());
  }
  MESSAGE(programs, " programs, ", totals["bugs"], " bugs; paths by level: ", totals["path"], ", ",
          totals["context"], ", ", totals["error"], ", ", totals["branch"]);
  CHECK(totals["bugs"] > 0);
  CHECK(totals["context"] < totals["path"]);
  CHECK(totals["error"] < totals["context"]);
}
