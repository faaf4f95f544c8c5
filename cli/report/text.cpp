#include "support/text.h"
#include "cli/console.h"
#include "cli/diagnostic.h"
#include "cli/report/formats.h"
#include "cli/terminal.h"
#include "cli/verdict.h"
#include "support/size.h"

#include <fmt/core.h>

namespace breakpath::cli {
namespace {

std::string formatPath(const analyzer::Bug& bug) {
  std::string text;
  for (const analyzer::Bug::Step& step : bug.path)
    text += fmt::format("  {:8}{}: {}\n", text.empty() ? "path:" : "", shownLocation(step.location),
                        forTerminal(step.what));
  return text;
}

std::string formatChanges(const std::vector<analyzer::Change>& changes) {
  if (changes.empty()) return "";
  std::map<std::string, size_t> counts;
  for (const analyzer::Change& change : changes) ++counts[change.kind];
  return fmt::format("The last update that changed the suite: {} new, {} fixed, {} not found "
                     "again; {} added, {} dropped, {} with another behaviour.\n",
                     counted(counts["new-bug"], "bug"), counts["fixed-bug"], counts["lost-bug"],
                     counted(counts["added-test"], "test"), counts["dropped-test"],
                     counts["behaviour"]);
}

} // namespace

std::string formatText(const Dossier& dossier, std::FILE* stream) {
  const analyzer::StoredSuite& suite = dossier.suite;
  const analyzer::Results& results = suite.results;
  std::string text;
  for (const analyzer::Bug& bug : results.bugs)
    text += formatBug(bug, replayCommandFor(bug, suite.options), stream) + formatPath(bug) + '\n';
  text += formatVerdict(results, suite.options, stream);
  if (results.isComplete()) text += formatReach(results.reach);
  return text + formatChanges(suite.survey.changes) +
         fmt::format("{}, {} merged; {} in {}\n", counted(results.statistics.paths, "path"),
                     results.statistics.merged, counted(results.statistics.tests, "test"),
                     forTerminal(suite.options.out.string()));
}

} // namespace breakpath::cli
