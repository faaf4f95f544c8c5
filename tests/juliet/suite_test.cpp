// The analysis on cases in Juliet's shapes: our own, and the real ones if they are at hand.
#include "juliet-tests/baseline.h"
#include "tests/juliet/scored.h"

#include <doctest/doctest.h>

#include <cstdlib>
#include <regex>

namespace breakpath::testing {
namespace {

namespace fs = std::filesystem;

constexpr const char* ownSuite = JULIET_TESTS "/suite";
constexpr const char* ownBaseline = JULIET_TESTS "/suite/baseline.txt";

TEST_CASE("our own cases keep their verdicts") {
  const Workspace here;
  const Scored scored = score(here, {ownSuite, "--jobs", "2", "--baseline", ownBaseline});
  INFO(scored.output);
  CHECK(scored.status == 0);
  CHECK(readFile(here / "out/baseline.txt") == readFile(ownBaseline));
  CHECK(scored.totals.at("oversized_limit") == 1);
  CHECK(scored.totals.at("not_real") == 1);
  CHECK(scored.totals.at("detected") == scored.totals.at("cases") - 1);
  CHECK(contains(scored.output, "\noversized-limit "));
  CHECK(contains(scored.output, "1 case of CWE-122: a pointer is as large as its target"));
}

/// Only what the scoring itself goes by is kept: the CWE, the variant, and the word `bad`.
std::string disguised(std::string text) {
  const std::pair<const char*, const char*> changes[] = {{"//.*", ""},
                                                         {"ROOM 12", "ROOM 37"},
                                                         {"ROOM", "WIDTH"},
                                                         {"Sink", "Drain"},
                                                         {"coinFlip", "toss"},
                                                         {"showText", "emit"},
                                                         {"std_testcase", "common"},
                                                         {"Stack__[a-z]+", "Other__kin"}};
  for (const auto& [from, to] : changes) text = std::regex_replace(text, std::regex(from), to);
  return text;
}

TEST_CASE("renamed and resized cases score the same, and so do those that GCC builds") {
  const Workspace here;
  for (const fs::path& file : fs::recursive_directory_iterator(ownSuite))
    if (fs::is_regular_file(file))
      here.write("copy" / fs::path(disguised(file.lexically_relative(ownSuite))),
                 disguised(readFile(file)));
  const Scored scored =
      score(here, {"copy", "--filter", "kin_.*_(01|08|10|12|52)$", "--cc", "gcc"});
  INFO(scored.output);
  CHECK(scored.totals.at("cases") == 5);
  const juliet::Baseline expected = juliet::readBaseline(here / "copy/baseline.txt");
  for (const auto& [name, verdicts] : juliet::readBaseline(here / "out/baseline.txt")) {
    CHECK(verdicts.bad == expected.at(name).bad);
    CHECK(verdicts.good == expected.at(name).good);
  }
}

TEST_CASE("all flaws in a sample of the real suite are found, with no false alarm" *
          doctest::skip(std::getenv("JULIET_DIR") == nullptr)) {
  const Workspace here;
  const Words arguments{fs::absolute(std::getenv("JULIET_DIR")), "--cwe", "121", "--sample", "40"};
  const Scored scored = score(here, arguments + Words{"--jobs", "2"});
  INFO(scored.output);
  CHECK(scored.status == 0);
  CHECK(scored.totals.at("detected") == 40);
}

} // namespace
} // namespace breakpath::testing
