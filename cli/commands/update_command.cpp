#include "analyzer/commands/update.h"
#include "cli/commands/commands.h"
#include "cli/commands/console.h"
#include "report/text/diagnostic.h"
#include "report/text/terminal.h"
#include "support/size.h"
#include "support/text.h"

#include <fmt/core.h>

namespace breakpath::cli {
namespace {

void printBugChanges(const analyzer::Update& update) {
  const suite::BugChanges& bugs = update.bugs;
  const char* gone = update.provesAbsence ? "fixed" : "not found again";
  fmt::print("Bugs: {} new, {} {}, {} still there\n", bugs.added.size(), bugs.gone.size(), gone,
             bugs.remaining.size());
  const auto list = [](std::string_view label, const std::vector<suite::Finding>& some) {
    for (const suite::Finding& bug : some)
      fmt::print("  {}: {}: {}\n", label, report::shownLocation(bug.location), nameOf(bug.kind));
  };
  list("new", bugs.added);
  list(gone, bugs.gone);
  list("still there", bugs.remaining);
}

void printBehaviourChanges(const analyzer::Update& update) {
  fmt::print("Behaviour: {} changed\n", counted(update.behaviours.size(), "test"));
  for (const analyzer::BehaviourChange& change : update.behaviours)
    fmt::print("  {}{}: {}\n", change.test, change.isKept ? "" : " (dropped)",
               change.before == change.after
                   ? "other output"
                   : forTerminal(fmt::format("{}, now {}", change.before, change.after)));
  if (update.testsWithoutRecord > 0)
    fmt::print("  {} had no output on record\n", counted(update.testsWithoutRecord, "test"));
  if (update.testsNotRun > 0)
    fmt::print("  {} did not run in time (--max-time)\n", counted(update.testsNotRun, "test"));
}

} // namespace

int updateCommand(suite::RunOptions options, const UpdateFlags& flags) {
  printWarningsOf(options);
  Console console(options);
  const analyzer::Update update =
      analyzer::update(options, {flags.from, flags.onlyChecks, flags.failsOnlyOnNewBugs},
                       console.callbacks(), cancellationBySignals());
  console.clearProgress();
  for (const suite::Finding& bug : update.bugs.added) {
    if (flags.onlyChecks)
      fmt::print("{}\n", report::formatBug(bug, "", stdout, options));
    else
      console.found(bug);
  }
  const suite::Statistics& statistics = update.results.statistics;
  fmt::print("Tests: {} kept, {} added, {} dropped\n", statistics.testsKept, statistics.testsAdded,
             statistics.testsDropped);
  printBugChanges(update);
  printBehaviourChanges(update);
  console.printVerdict(update.results, !flags.onlyChecks);
  if (flags.onlyChecks)
    fmt::print("{} {}\n", forTerminal(flags.from.string()),
               !update.wasUpToDate ? "is out of date; update it without --check."
               : update.results.isCutShort() || update.testsNotRun > 0
                   ? "is up to date as far as it was checked."
                   : "is up to date.");

  const bool fails = flags.failsOnlyOnNewBugs ? !update.bugs.added.empty()
                     : flags.onlyChecks       ? !update.wasUpToDate
                                              : !update.results.bugs.empty();
  if (fails) return foundBug;
  return update.results.isComplete() && update.testsNotRun == 0 ? clean : incomplete;
}

} // namespace breakpath::cli
