#include "juliet-tests/baseline.h"
#include "juliet-tests/pool.h"
#include "juliet-tests/rules.h"
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <csignal>

#include <fmt/core.h>
#include <unistd.h>

namespace breakpath::juliet {
namespace {

std::vector<std::string> namesIn(const testing::Workspace& here, const Selection& selection) {
  std::vector<std::string> names;
  for (const Case& each : findCases(here / "", selection, [](const std::string&) {}).cases)
    names.push_back(each.name());
  return names;
}

TEST_CASE("files are grouped into cases, and shared out between the two programs") {
  const testing::Workspace here;
  for (const char* end : {"81a.cpp", "81.h", "81_bad.cpp", "81_goodG2B.cpp", "01.c", "01.txt"})
    here.write(fmt::format("C/testcases/s01/CWE121_A__good_int64_t_{}", end), "");
  here.write("C/testcases/CWE121_A__w32_call_01.c", "");
  here.write("C/testcases/CWE78_B__shell_01.c", "");
  here.write("C/testcasesupport/io.c", "");
  int warnings = 0;
  for (const char* start : {"", "C", "C/testcases"}) {
    const Layout layout = findCases(here / start, {}, [&](const std::string&) { ++warnings; });
    CHECK(layout.support == here / "C/testcasesupport");
    REQUIRE(layout.cases.size() == 2);
    const Case& split = layout.cases[1];
    CHECK(split.shortFamily() == "good_int64_t");
    CHECK(split.sourcesOf(Side::Bad) == std::vector{split.files[1], split.files[3]});
    CHECK(split.sourcesOf(Side::Good) == std::vector{split.files[2], split.files[3]});
  }
  CHECK(warnings == 6);
}

TEST_CASE("a sample depends on its seed alone, and a larger one holds it") {
  const testing::Workspace here;
  for (int variant = 10; variant < 60; ++variant)
    here.write(fmt::format("CWE122_A__f_{}.c", variant), "");
  const auto small = namesIn(here, {.sample = 5, .seed = 1});
  CHECK(small.size() == 5);
  CHECK(small != namesIn(here, {.sample = 5, .seed = 2}));
  CHECK(std::ranges::includes(namesIn(here, {.sample = 20, .seed = 1}), small));
  CHECK(namesIn(here, {.filter = "_1[0-3]$", .sample = 5}).size() == 4);
}

TEST_CASE("a hit is a finding of the right kind in a bad function") {
  const auto verdictOn = [](const Finding& finding) {
    return judge({121, "CWE121_A__bad_size", 1}, {.bad = {.findings = {finding}}}).bad;
  };
  const std::string write = "out-of-bounds-write";
  CHECK(verdictOn({write, "CWE121_A__bad_size_01_badSink"}) == BadVerdict::Detected);
  CHECK(verdictOn({write, "action", "CWE121_A__bad_size_01_bad.cpp"}) == BadVerdict::Detected);
  CHECK(verdictOn({"oversized-limit", "bad"}) == BadVerdict::OversizedLimit);
  CHECK(verdictOn({write, "CWE121_A__bad_size_01_helper"}) == BadVerdict::Missed);
  CHECK(verdictOn({write, "main", "CWE121_A__bad_size_01_bad.cpp"}) == BadVerdict::Missed);
  CHECK(verdictOn({"out-of-bounds-read", "bad"}) == BadVerdict::Missed);
}

TEST_CASE("the read of an unset terminator is a hit only where the flaw is a missing terminator") {
  const Outcome unset{.bad = {.findings = {{"uninitialized-read", "bad"}}}};
  CHECK(judge({126, "CWE126_A__CWE170_char_loop", 1}, unset).bad == BadVerdict::Detected);
  CHECK(judge({126, "CWE126_A__char_declare_loop", 1}, unset).bad == BadVerdict::Missed);
}

TEST_CASE("a baseline has ranges, and any worse verdict is a regression") {
  const testing::Workspace here;
  std::vector<Score> scores;
  for (const int variant : {1, 2, 3, 5, 12})
    scores.push_back({{121, "CWE121_f", variant}, {}, {BadVerdict::Detected, GoodVerdict::Clean}});
  scores[4].verdicts.bad = BadVerdict::Missed;
  here.write("baseline", formatBaseline(scores));
  CHECK(readFile(here / "baseline")
            .ends_with("\nCWE121_f detected clean 01-03,05\nCWE121_f missed clean 12\n"));
  const Baseline baseline = readBaseline(here / "baseline");
  CHECK(compare(scores, baseline).regressions.empty());

  scores[0].verdicts.bad = BadVerdict::OversizedLimit;
  scores[1].verdicts.good = GoodVerdict::Incomplete;
  scores[4].verdicts.bad = BadVerdict::Detected;
  scores.push_back({{121, "CWE121_g", 1}, {}, {BadVerdict::Detected, GoodVerdict::FalseAlarm}});
  const Comparison comparison = compare(scores, baseline);
  CHECK(comparison.regressions.size() == 3);
  CHECK(comparison.improved == 1);
  CHECK(comparison.added == 1);
}

TEST_CASE("a task that crashes or hangs takes no other with it") {
  std::string longAnswer(200'000, 'x');
  std::map<size_t, TaskEnd> ends;
  const auto work = [&](size_t task) {
    if (task == 0) raise(SIGKILL);
    if (task == 1) pause();
    return longAnswer;
  };
  runForked({3, 2, std::chrono::seconds(2), work,
             [&](size_t task, const TaskEnd& end) { ends[task] = end; }},
            Cancellation());
  CHECK(ends.at(0).failure == "was ended by Killed");
  CHECK(ends.at(1).failure.starts_with("did not end"));
  CHECK(ends.at(2).failure.empty());
  CHECK(ends.at(2).answer == longAnswer);
}

} // namespace
} // namespace breakpath::juliet
