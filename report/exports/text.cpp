#include "support/text.h"
#include "report/formats.h"
#include "report/text/diagnostic.h"
#include "report/text/function_table.h"
#include "report/text/functions.h"
#include "report/text/terminal.h"
#include "report/text/verdict.h"
#include "support/size.h"

#include <fmt/core.h>

namespace breakpath::report {
namespace {

std::string formatPath(const suite::Finding& bug) {
  std::string text;
  for (const suite::Finding::Step& step : bug.path)
    text += fmt::format("  {:8}{}: {}\n", text.empty() ? "path:" : "", shownLocation(step.location),
                        forTerminal(step.what));
  return text;
}

std::string formatChanges(const std::vector<suite::Change>& changes) {
  if (changes.empty()) return "";
  std::map<std::string, size_t> counts;
  for (const suite::Change& change : changes) ++counts[change.kind];
  return fmt::format("The last update that changed the suite: {} new, {} fixed, {} not found "
                     "again; {} added, {} dropped, {} with another behaviour.\n",
                     counted(counts["new-bug"], "bug"), counts["fixed-bug"], counts["lost-bug"],
                     counted(counts["added-test"], "test"), counts["dropped-test"],
                     counts["behaviour"]);
}

} // namespace

std::string formatText(const LoadedSuite& loaded, std::FILE* stream) {
  const suite::StoredSuite& suite = loaded.suite;
  const suite::Results& results = suite.results;
  std::string text;
  for (const suite::Finding& bug : results.bugs)
    if (!bug.isSuppressed() || loaded.isOneBug)
      text +=
          formatBug(bug, replayCommandFor(bug.test, suite.options), stream, loaded.optionsOf(bug)) +
          formatPath(bug) + '\n';
  if (loaded.isOneBug) return text;
  if (!loaded.functions.empty())
    return text + formatFunctionTable(suite.options.out, loaded.functions, stream);
  text += formatCoverageByFunction(suite.reportData.coverage);
  text += formatVerdict(results, suite.options, stream);
  if (results.isComplete()) text += formatReach(results.reach);
  return text + formatChanges(suite.reportData.changes) +
         fmt::format("{}, {} merged; {} in {}\n", counted(results.statistics.paths, "path"),
                     results.statistics.merged, counted(results.statistics.tests, "test"),
                     forTerminal(suite.options.out.string()));
}

} // namespace breakpath::report
