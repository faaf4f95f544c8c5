#include "suite/files/folder.h"

#include "suite/bug_matching.h"
#include "suite/encoding/json.h"
#include "suite/files/layout.h"
#include "suite/files/progress.h"
#include "suite/files/report.h"
#include "suite/source_root.h"
#include "support/error.h"
#include "support/files.h"
#include "support/size.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::suite {
namespace {

namespace fs = std::filesystem;

using namespace layout;

void readTestInto(StoredSuite& suite, const fs::path& file, const std::string& name) {
  std::string text = readFile(file, largestTest);
  Test test = parseTest(text, file);
  if (pathInSuite(test) != name) failAsDamaged(file, "test", "its input does not fit its name");
  suite.tests[name] = std::move(test);
  suite.texts[name] = std::move(text);
}

} // namespace

StoredSuite readSuite(const fs::path& folder, const Warn& warn, Extent wanted) {
  Report report = readReport(folder);
  StoredSuite suite;
  const std::string stamp = stampOf(report);
  suite.results = std::move(report.results);
  suite.options = std::move(report.options);
  suite.options.flags = std::move(report.flags);
  suite.sourceRoot = report.sourceRoot;
  for (const std::string& name : report.tests) {
    if (wanted == Extent::TestsOfBugs && !suite.results.isTestOfBug(name)) continue;
    try {
      readTestInto(suite, fileOf(folder, name), name);
    } catch (const UserError& error) {
      warn(error.what());
      suite.damaged.push_back(name);
    }
  }
  for (Finding& bug : suite.results.bugs)
    if (suite.tests.contains(bug.test)) bug.input = suite.tests[bug.test].input;
  for (const RecordFile& records : recordFiles) {
    if (const fs::path file = fileOf(folder, records.path()); fs::exists(file))
      records.parse(readFile(file, largestRecord), file, suite, warn);
    else if (!records.isNeeded)
      warn(fmt::format("{} is missing", file.string()));
  }
  suite.reportData.isMissing = !fs::exists(fileOf(folder, "records/coverage.txt"));
  forEachPath(suite.results, suite.reportData, [&](std::string& path) {
    if (!path.empty()) path = report.sourceRoot / path;
  });
  const fs::path file = fileOf(folder, progressName);
  if (!report.hasProgress || wanted != Extent::Everything || !fs::exists(file)) return suite;
  Progress progress = parseProgress(readFile(file, largestRecord), file);
  if (!progress.stamp.empty() && std::exchange(progress.stamp, {}) != stamp) return suite;
  suite.progress = std::move(progress);
  if (suite.progress.stoppedBecause && !suite.results.incompleteBecause.empty())
    suite.results.incompleteBecause.pop_back();
  return suite;
}

Flags readFlags(const fs::path& folder) { return readReport(folder).flags; }

std::vector<fs::path> testsIn(const fs::path& testOrSuite) {
  if (!fs::is_directory(testOrSuite)) return {testOrSuite};
  std::vector<fs::path> tests;
  for (const std::string& name : readReport(testOrSuite).tests)
    tests.push_back(fileOf(testOrSuite, name));
  return tests;
}

Results reportedResults(const Suite& suite) {
  Results results = suite.results;
  const Progress& progress = suite.progress;
  results.isPartial |= progress.range.isBounded() || progress.job > 0;
  results.isResumable = !progress.open.empty();
  results.reach = suite.reportData.coverage.reach();
  if (results.isCutShort() || progress.stoppedBecause)
    results.unreachedBugs = matchBugs(std::move(results.unreachedBugs), results.bugs).gone;
  else
    results.unreachedBugs.clear();
  if (!progress.stoppedBecause) return results;
  std::string message = *progress.stoppedBecause;
  if (results.isResumable)
    message += fmt::format(", with {} unfinished", counted(progress.open.size(), "path"));
  results.incompleteBecause.push_back({Incompleteness::Limit, message});
  return results;
}

} // namespace breakpath::suite
