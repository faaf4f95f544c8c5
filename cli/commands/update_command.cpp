#include "analyzer/commands/update.h"
#include "cli/commands/commands.h"
#include "cli/commands/console.h"
#include "report/text/diagnostic.h"
#include "report/text/terminal.h"
#include "suite/calls/driver_source.h"
#include "suite/files/layout.h"
#include "support/size.h"
#include "support/text.h"

namespace breakpath::cli {
namespace {

using report::print;

void printBugChanges(const analyzer::Update& update) {
  const suite::BugChanges& bugs = update.bugs;
  const char* fixed = update.provesAbsence ? "fixed" : "fixed for its input";
  print("Bugs: {} new, ", bugs.added.size());
  if (update.provesAbsence || !update.fixed.empty()) print("{} {}, ", update.fixed.size(), fixed);
  if (!update.provesAbsence) print("{} not found again, ", bugs.gone.size());
  print("{} still there\n", bugs.remaining.size());
  const auto list = [](std::string_view label, const std::vector<suite::Finding>& some) {
    for (const suite::Finding& bug : some)
      print("  {}: {}: {}{}\n", label, report::shownLocation(bug.location), nameOf(bug.kind),
            bug.isSuppressed() ? " (suppressed)" : "");
  };
  list("new", bugs.added);
  list(fixed, update.fixed);
  list("not found again", bugs.gone);
  list("still there", bugs.remaining);
}

/// The first line in which they differ.
void printOutputs(const suite::Behaviour& before, const suite::Behaviour& after,
                  const suite::Driver* driver) {
  if (before.outputHash == after.outputHash || before.outputHash.empty() ||
      after.outputHash.empty())
    return;
  if (!before.output || !after.output) return print("    its output is not on record\n");
  const std::string &old = *before.output, &now = *after.output;
  if (old == now) return print("    it differs after its first {} bytes\n", analyzer::excerptSize);
  const auto same = std::string_view(old.begin(), std::ranges::mismatch(old, now).in1);
  const size_t start = same.rfind('\n') + 1;
  const auto lineOf = [&](const std::string& text) {
    const size_t end = text.find('\n', start);
    const std::string line = text.substr(start, end == std::string::npos ? end : end + 1 - start);
    const auto value = driver && line.ends_with('\n')
                           ? suite::describeObservation(driver->plan, line)
                           : std::nullopt;
    return value ? forTerminal(*value) : '"' + escapeBytes(line) + '"';
  };
  print("    before: {}\n    now:    {}\n", lineOf(old), lineOf(now));
}

void printBehaviourChanges(const analyzer::Comparison& comparison,
                           const suite::RunOptions& options) {
  print("Behaviour: {} changed\n", counted(comparison.changes.size(), "test"));
  size_t shown = 0;
  for (const analyzer::BehaviourChange& change : comparison.changes) {
    print("  {}: {}\n", change.test, forTerminal(change.describe()));
    if (shown++ >= analyzer::mostChangesShown) continue;
    printOutputs(change.before, change.after, options.driver.get());
    print("    replay: {}\n", forTerminal(report::replayCommandFor(change.test, options)));
  }
  if (comparison.withoutRecord > 0)
    print("  {} had no output on record\n", counted(comparison.withoutRecord, "test"));
  if (comparison.unrepeatable > 0)
    print("  the output of {} differs from run to run\n", counted(comparison.unrepeatable, "test"));
}

void printTestsNotRun(const std::vector<std::string>& tests) {
  constexpr size_t mostNamed = 5;
  if (tests.empty()) return;
  print("{} did not run to the end, and may hide a bug or a change (--max-time):\n",
        counted(tests.size(), "old test"));
  for (const std::string& test : tests | std::views::take(mostNamed)) print("  {}\n", test);
  if (tests.size() > mostNamed) print("  and {} more\n", tests.size() - mostNamed);
}

bool hasNewBug(const std::vector<suite::Finding>& bugs, const UpdateFlags& flags) {
  return !std::ranges::all_of(suite::matchBugs(flags.knownBugs, bugs).added,
                              &suite::Finding::isSuppressed);
}

} // namespace

int addFunctionCommand(const suite::RunOptions& options, const UpdateFlags& flags) {
  if (flags.onlyChecks) {
    print("The function is new, and has no tests yet.\n");
    return foundBug;
  }
  const int status = runCommand(options);
  if (status != foundBug || !flags.failsOnlyOnNewBugs) return status;
  const suite::Results results = suite::layout::readResults(options.out);
  if (hasNewBug(results.bugs, flags) || lacksCoverage(results, options)) return foundBug;
  return results.isComplete() ? clean : incomplete;
}

int updateCommand(suite::RunOptions options, const UpdateFlags& flags) {
  printWarningsOf(options);
  Console console(options);
  const analyzer::Update update =
      analyzer::update(options, {flags.from, flags.onlyChecks, flags.failsOnlyOnNewBugs},
                       console.callbacks(), cancellationBySignals());
  console.clearProgress();
  if (!update.isWritten) options.out = flags.from;
  for (const suite::Finding& bug : update.bugs.added) {
    if (update.isWritten)
      console.found(bug);
    else if (!bug.isSuppressed())
      print("{}\n", report::formatBug(bug, "", stdout, options));
  }
  const suite::Results& results = update.results;
  const suite::Statistics& statistics = results.statistics;
  print("Tests: {} kept, {} added, {} dropped\n", statistics.testsKept, statistics.testsAdded,
        statistics.testsDropped);
  printBugChanges(update);
  printBehaviourChanges(update.behaviours, options);
  printTestsNotRun(update.behaviours.notRun);
  console.printVerdict(results, update.isWritten);
  if (!update.isWritten)
    print("{} {}\n", forTerminal(flags.from.string()),
          !flags.onlyChecks     ? "is as it was."
          : !update.wasUpToDate ? "is out of date; update it without --check."
          : results.isCutShort() || !update.behaviours.notRun.empty()
              ? "is up to date as far as it was checked."
              : "is up to date.");

  const bool fails = flags.failsOnlyOnNewBugs ? hasNewBug(update.bugs.added, flags)
                     : flags.onlyChecks       ? !update.wasUpToDate
                                              : results.openBugs() > 0;
  if (fails || lacksCoverage(results, options)) return foundBug;
  return results.isComplete() && update.behaviours.notRun.empty() ? clean : incomplete;
}

} // namespace breakpath::cli
