#include "suite/files/layout.h"

#include "suite/source_root.h"
#include "support/error.h"
#include "support/files.h"

#include <fmt/core.h>

namespace breakpath::suite::layout {

namespace fs = std::filesystem;

bool hasReport(const fs::path& folder) { return fs::exists(folder / reportName); }

fs::path fileOf(const fs::path& folder, const std::string& name) {
  std::error_code ignored;
  const fs::path committed = folder / committedName / name;
  return fs::exists(committed, ignored) ? committed : folder / name;
}

Report readReport(const fs::path& folder) {
  const fs::path file = fileOf(folder, reportName);
  if (std::error_code ignored; !fs::exists(file, ignored))
    throw UserError(fmt::format("{} is not a suite: it has no {}", folder.string(), reportName),
                    "name the folder that `breakpath run` wrote; `replay` also takes one test");
  Report report = parseReport(readFile(file, largestRecord), file);
  if (report.sourceRoot.empty()) return report;
  std::error_code ignored;
  fs::path& root = report.sourceRoot;
  root = fs::weakly_canonical(fs::absolute(folder) / root, ignored);
  // The suite may have been copied to another folder.
  if (!fs::exists(root / report.firstSource, ignored) && fs::exists(report.firstSource, ignored))
    root = fs::current_path(ignored);
  forEachValue(report.flags, report.options,
               [&](std::string& value) { value = withRoot(std::move(value), root); });
  return report;
}

Results readResults(const fs::path& folder) {
  Report report = readReport(folder);
  ReportData none;
  forEachPath(report.results, none, [&](std::string& path) {
    if (!path.empty()) path = report.sourceRoot / path;
  });
  return std::move(report.results);
}

std::string stampOf(const Report& report) {
  std::string text = std::to_string(report.results.statistics.paths);
  for (const std::string& test : report.tests) text += test;
  return shortHash(text);
}

} // namespace breakpath::suite::layout
