#include "juliet-tests/reports.h"

#include "juliet-tests/baseline.h"
#include "juliet-tests/outcome_json.h"
#include "juliet-tests/rules.h"
#include "support/files.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::juliet {
namespace {

void writeScore(llvm::json::OStream& json, const Score& score) {
  json.attribute("name", suite::asText(score.of.name()));
  json.attribute("cwe", score.of.cwe);
  json.attribute("family", suite::asText(score.of.shortFamily()));
  json.attribute("variant", score.of.variant);
  json.attributeObject("bad", [&] {
    json.attribute("verdict", llvm::StringRef(nameOf(score.verdicts.bad)));
    if (score.verdicts.bad == BadVerdict::NotReal)
      json.attribute("reason", llvm::StringRef(whyNotReal(score.of)));
    writeAnalysis(json, score.outcome.bad);
  });
  json.attributeObject("good", [&] {
    json.attribute("verdict", llvm::StringRef(nameOf(score.verdicts.good)));
    writeAnalysis(json, score.outcome.good);
  });
}

std::string formatJson(const std::vector<Score>& scores, size_t selected) {
  const Totals totals = totalsOf(scores);
  return suite::formatVersionedObject(1, [&](llvm::json::OStream& json) {
    const auto seconds = [&](llvm::StringRef key, double value) {
      suite::writeRaw(json, key, fmt::format("{:.3f}", value));
    };
    json.attribute("cases", totals.cases);
    json.attribute("detected", totals.detected);
    json.attribute("missed", totals.missed);
    json.attribute("false_alarms", totals.falseAlarms);
    json.attribute("errors", totals.errors);
    json.attribute("oversized_limit", totals.oversizedLimit);
    json.attribute("not_real", totals.notReal);
    json.attribute("incomplete", totals.incomplete);
    json.attribute("not_run", selected - totals.cases);
    seconds("median_bad_seconds", medianSeconds(scores, Side::Bad));
    seconds("median_good_seconds", medianSeconds(scores, Side::Good));
    seconds("cpu_seconds", cpuSeconds(scores));
    suite::writeObjects(json, "results", scores, writeScore);
  });
}

} // namespace

void Totals::add(const Verdicts& verdicts) {
  ++cases;
  detected += verdicts.bad <= BadVerdict::OversizedLimit;
  oversizedLimit += verdicts.bad == BadVerdict::OversizedLimit;
  notReal += verdicts.bad == BadVerdict::NotReal;
  missed += verdicts.bad == BadVerdict::Missed;
  falseAlarms += verdicts.good == GoodVerdict::FalseAlarm;
  incomplete += verdicts.good == GoodVerdict::Incomplete;
  errors += verdicts.hasError();
}

Totals totalsOf(const std::vector<Score>& scores) {
  Totals totals;
  for (const Score& score : scores) totals.add(score.verdicts);
  return totals;
}

double medianSeconds(const std::vector<Score>& scores, Side side) {
  std::vector<uint64_t> times;
  for (const Score& score : scores) {
    const Analysis& analysis = side == Side::Bad ? score.outcome.bad : score.outcome.good;
    if (analysis.milliseconds > 0) times.push_back(analysis.milliseconds);
  }
  std::ranges::sort(times);
  return times.empty() ? 0 : static_cast<double>(times[times.size() / 2]) / 1000;
}

double cpuSeconds(const std::vector<Score>& scores) {
  uint64_t sum = 0;
  for (const Score& score : scores) sum += score.outcome.cpuMilliseconds;
  return static_cast<double>(sum) / 1000;
}

void writeReports(const std::filesystem::path& folder, const std::vector<Score>& scores,
                  size_t selected) {
  const auto replace = [&](const char* name, const std::string& contents) {
    writeFile(folder / ".draft", contents);
    std::filesystem::rename(folder / ".draft", folder / name);
  };
  replace("table.txt", formatTable(scores));
  replace("junit.xml", formatJunit(scores));
  replace("baseline.txt", formatBaseline(scores));
  replace("juliet.json", formatJson(scores, selected));
}

} // namespace breakpath::juliet
