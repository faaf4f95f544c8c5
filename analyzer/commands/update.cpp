#include "analyzer/commands/update.h"

#include "analyzer/commands/changes.h"
#include "analyzer/commands/explore.h"
#include "analyzer/default_inputs.h"
#include "suite/suppressions.h"
#include "suite/trimming.h"

namespace breakpath::analyzer {
namespace {

using Clock = Cancellation::Clock;
using suite::Purpose;

/// The old tests are worth more than the exploration, so they may use most of the 2 s by which a
/// command may overrun its limit.
constexpr std::chrono::milliseconds graceForOldTests{1300};

void sortBugs(const suite::Suite& old, suite::Suite& suite, Update& update) {
  update.bugs = suite::matchBugs(old.results.knownBugs(), suite.results.bugs);
  std::erase_if(update.bugs.gone, [&](const suite::Finding& bug) {
    const auto checked = suite.progress.replayed.find(bug.test);
    const bool passes = checked != suite.progress.replayed.end() && checked->second.exitStatus;
    if (passes || update.provesAbsence) update.fixed.push_back(bug);
    return passes || update.provesAbsence;
  });
  // A fixed bug leaves the record, so that it is new if it comes back.
  suite.results.unreachedBugs = update.bugs.gone;
}

/// Those that stay although another test has their path.
void keepTellingTests(const suite::Suite& old, const Update& update, bool hasSameSources,
                      suite::Suite& suite) {
  const auto keep = [&](Purpose purpose, const std::string& name) {
    const auto test = old.tests.find(name);
    if (test == old.tests.end()) return;
    suite.tests.insert(*test);
    suite.progress.provisionalTests.erase(name);
    suite.keepFor(purpose, name);
  };
  for (const auto& [name, purpose] : old.purposes)
    if (purpose == Purpose::FixedBug || (purpose == Purpose::ChangedBehaviour && hasSameSources))
      keep(purpose, name);
  for (const suite::Finding& bug : update.fixed) keep(Purpose::FixedBug, bug.test);
  for (const BehaviourChange& change :
       update.behaviours.changes | std::views::take(mostChangesShown))
    keep(Purpose::ChangedBehaviour, change.test);
}

/// Gives the number of kept tests whose files change.
size_t countTests(const suite::StoredSuite& old, suite::Suite& suite) {
  suite::Statistics& statistics = suite.results.statistics;
  size_t rewritten = 0;
  statistics.testsKept = 0;
  for (const auto& [name, test] : suite.tests) {
    const auto before = old.tests.find(name);
    if (before == old.tests.end()) continue;
    ++statistics.testsKept;
    if (before->second == test)
      suite.texts[name] = old.texts.at(name);
    else
      ++rewritten;
  }
  statistics.tests = suite.tests.size();
  statistics.testsAdded = statistics.tests - statistics.testsKept;
  statistics.testsDropped = old.tests.size() + old.damaged.size() - statistics.testsKept;
  return rewritten;
}

/// An update that is cut short finds other tests each time, and they are news only if they reach
/// more.
bool hasNewTests(const suite::Suite& old, const suite::Results& results, bool hasSameSources) {
  return results.statistics.testsAdded > 0 &&
         (!results.isCutShort() || !hasSameSources ||
          results.reach.branchesReached > old.results.reach.branchesReached);
}

/// Whether all else that report.json says would stay, but for counts, times and limits.
bool hasSameVerdict(const suite::StoredSuite& old, const suite::Suite& suite,
                    const suite::Results& results, const suite::RunOptions& options) {
  const auto lasting = [](suite::Flags flags) {
    for (const char* limit : {"--max-time", "--max-paths", "--max-memory"}) flags.erase(limit);
    return flags;
  };
  const auto suppressions = [](const suite::Results& some) {
    std::multiset<std::string> texts(some.unusedSuppressions.begin(),
                                     some.unusedSuppressions.end());
    for (const suite::Finding& bug : some.bugs)
      if (bug.isSuppressed()) texts.insert(bug.suppressedBecause);
    return texts;
  };
  const suite::Results before = suite::reportedResults(old);
  const auto isAsBefore = [&](const auto& function) {
    const auto earlier = old.code.functions.find(function.first);
    return earlier != old.code.functions.end() && earlier->second.hash == function.second.hash;
  };
  // A run that was cut short knows less than one that was not, unless the program has changed.
  const bool endsAlike =
      results.isCutShort()
          ? before.isCutShort() || std::ranges::all_of(suite.code.functions, isAsBefore)
          : !before.isCutShort() &&
                before.incompleteBecause.size() == results.incompleteBecause.size();
  return endsAlike && before.bugs.size() == results.bugs.size() && !before.isPartial &&
         lasting(old.options.flags) == lasting(options.flags) &&
         suppressions(before) == suppressions(results);
}

} // namespace

Update update(suite::RunOptions& options, const UpdateOptions& how, const Callbacks& callbacks,
              Cancellation& cancellation) {
  const Clock::time_point start = Clock::now();
  const suite::Suppressions suppressions(options.suppressFile);
  cancellation.setGrace(graceForOldTests);
  const Target target = prepare(options, cancellation);
  addInputFunctions(options, target);
  std::optional<suite::SuiteWriter> writer;
  if (!how.onlyChecks) writer.emplace(options.out);
  bool isDamaged = false;
  const suite::StoredSuite old = suite::readSuite(how.from, [&](const std::string& damage) {
    isDamaged = true;
    options.warn(damage);
  });

  BehaviourRecorder recorder(target.observedBinary(), old.sourceRoot, cancellation, options.warn);
  OldTests oldTests(old, recorder);
  oldTests.runNatively(Clock::now() + (cancellation.deadline() - start) / 2);

  suite::Suite suite = unexplored(options, target);
  Callbacks own{.progressed = callbacks.progressed};
  if (writer) writeAhead(own, *writer, options);
  const auto endsAt = [&, known = old.results.knownBugs()](const suite::Finding& bug) {
    return options.stopsAtBug && !suppressions.matches(bug) &&
           (!how.failsOnlyOnNewBugs || !suite::matchBugs(known, {bug}).added.empty());
  };
  explore({.options = options,
           .target = target,
           .earlier = old,
           .callbacks = own,
           .cancellation = cancellation,
           .endsAt = endsAt},
          suite);
  oldTests.runNatively(cancellation.deadline() + graceForOldTests);
  suppressions.mark(suite.results);

  Update update;
  const bool isCutShort = !suite.progress.open.empty() || suite.results.isCutShort();
  const bool hasSameSources = suite.reportData.coverage.hasSourcesOf(old.reportData.coverage);
  update.provesAbsence =
      !isCutShort && suite.results.isComplete() && options.coverage != merge::Coverage::Branch;
  if (isCutShort) {
    // Nothing says yet that the old tests which were not reached have lost their paths.
    suite.takeTestsOf(old);
    suite.answers.insert(old.answers.begin(), old.answers.end());
    suite.mergedInputs.insert(old.mergedInputs.begin(), old.mergedInputs.end());
  }
  sortBugs(old, suite, update);
  update.behaviours = oldTests.compare(suite);
  keepTellingTests(old, update, hasSameSources, suite);
  // Those have just come back with their old outcomes.
  oldTests.compare(suite);
  suite.progress.replayed.clear();
  suite.results.testsNotRun = update.behaviours.notRun;
  suite::trim(suite, options, old);

  const size_t rewritten = countTests(old, suite);
  update.results = reportedResults(suite);
  update.wasUpToDate = !hasNewTests(old, update.results, hasSameSources) &&
                       update.results.statistics.testsDropped + rewritten == 0 &&
                       update.bugs.added.empty() && update.fixed.empty() &&
                       update.behaviours.changes.empty() &&
                       (update.bugs.gone.empty() || isCutShort);
  std::error_code ignored;
  const bool isInPlace = std::filesystem::equivalent(how.from, options.out, ignored);
  const bool changesNothing = update.wasUpToDate && hasSameSources && !isDamaged &&
                              hasSameVerdict(old, suite, update.results, options);
  // It would pass off the bugs whose tests have not run as not found.
  const bool isTakenBack = cancellation.interrupted() && !update.behaviours.notRun.empty();
  update.isWritten = writer && !isTakenBack && !(isInPlace && changesNothing);
  if (!update.isWritten) {
    if (update.wasUpToDate) update.results.statistics.testsAdded = 0;
    return update;
  }

  recorder.recordMissing(suite, options, endOfRecording(start, suite.results, cancellation));
  suite.results.seconds["native"] += recorder.secondsSpent();
  runFindingsOnUsersBinary(target, cancellation, suite);
  recordChanges(old, update, suite);
  writer->commit(suite, options);
  update.results = reportedResults(suite);
  update.results.seconds["writing"] = writer->writingSeconds();
  return update;
}

} // namespace breakpath::analyzer
