#include "analyzer/commands/update.h"

#include "analyzer/commands/behaviours.h"
#include "analyzer/commands/changes.h"
#include "analyzer/commands/explore.h"
#include "analyzer/default_inputs.h"
#include "suite/files/folder.h"

namespace breakpath::analyzer {
namespace {

/// Nothing says yet that the old tests which were not reached have lost their paths.
void keepUnreached(const suite::Suite& old, suite::Suite& suite) {
  suite.tests.insert(old.tests.begin(), old.tests.end());
  suite.answers.insert(old.answers.begin(), old.answers.end());
  suite.mergedInputs.insert(old.mergedInputs.begin(), old.mergedInputs.end());
}

/// Runs an old test that did not end at a bug, and holds it against its record.
void compare(const std::string& name, const suite::Suite& old, suite::Suite& suite,
             BehaviourRecorder& recorder, Update& update) {
  const suite::Test& test = old.tests.at(name);
  const auto kept = suite.tests.find(name);
  const bool isKept = kept != suite.tests.end();
  const std::optional<int> oldStatus = test.outcome.exitStatus;
  if (isKept && kept->second.outcome.bug) {
    // What a run does after a bug means nothing, and it may never end.
    if (oldStatus)
      update.behaviours.push_back(
          {name, describeExit(*oldStatus), *kept->second.outcome.bug, isKept});
    return;
  }
  if (isKept) kept->second.outcome = test.outcome;
  const auto record = old.behaviours.find(name);
  const bool hasRecord = record != old.behaviours.end();
  const auto observed = recorder.observe(test);
  if (!observed) {
    ++update.testsNotRun;
    if (isKept && hasRecord) suite.behaviours.insert(*record);
    return;
  }
  const suite::Behaviour& after = observed->behaviour;
  suite::Behaviour before = hasRecord ? record->second : after;
  if (!hasRecord && oldStatus) before.ending = describeExit(*oldStatus);
  update.testsWithoutRecord += !hasRecord;
  if (before != after) update.behaviours.push_back({name, before.ending, after.ending, isKept});
  if (!isKept) return;
  suite.behaviours[name] = after;
  if (oldStatus && before.ending != after.ending)
    kept->second.outcome.exitStatus = observed->exitStatus;
}

/// Gives the number of kept tests whose files change.
size_t countTests(const suite::StoredSuite& old, suite::Suite& suite) {
  suite::Statistics& statistics = suite.results.statistics;
  size_t rewritten = 0;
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

} // namespace

Update update(suite::RunOptions& options, const UpdateOptions& how, const Callbacks& callbacks,
              Cancellation& cancellation) {
  const Target target = prepare(options, cancellation);
  addInputFunctions(options, target);
  std::optional<suite::SuiteWriter> writer;
  if (!how.onlyChecks) writer.emplace(options.out);
  const suite::StoredSuite old = suite::readSuite(how.from, options.warn);

  suite::Suite suite = unexplored(options, target);
  std::vector<suite::Finding> known = old.results.bugs;
  known.insert(known.end(), old.results.unreachedBugs.begin(), old.results.unreachedBugs.end());
  const auto endsAt = [&](const suite::Finding& bug) {
    return options.stopsAtBug &&
           (!how.failsOnlyOnNewBugs || !suite::matchBugs(known, {bug}).added.empty());
  };
  explore({.options = options,
           .target = target,
           .earlier = old,
           .callbacks = {.progressed = callbacks.progressed},
           .cancellation = cancellation,
           .endsAt = endsAt},
          suite);
  const bool isCutShort = !suite.progress.open.empty() || suite.results.isCutShort();
  if (isCutShort) {
    keepUnreached(old, suite);
    suite.results.unreachedBugs = known;
  }

  Update update;
  BehaviourRecorder recorder(target.observedBinary(),
                             std::chrono::duration<double>(options.limits.seconds), cancellation,
                             options.warn);
  for (const auto& [name, test] : old.tests)
    if (!test.outcome.bug) compare(name, old, suite, recorder, update);
  if (writer) recorder.recordMissing(suite);

  runFindingsOnUsersBinary(target, cancellation, suite);
  const size_t rewritten = countTests(old, suite);
  update.results = reportedResults(suite);
  update.bugs = suite::matchBugs(known, suite.results.bugs);
  update.provesAbsence = update.results.isComplete() && options.coverage != merge::Coverage::Branch;
  const suite::Statistics& statistics = suite.results.statistics;
  update.wasUpToDate = statistics.testsAdded + statistics.testsDropped + rewritten == 0 &&
                       update.bugs.added.empty() && update.behaviours.empty() &&
                       (update.bugs.gone.empty() || isCutShort);
  recordChanges(old, update, suite);
  if (writer) writer->commit(suite, options);
  if (writer) update.results.seconds["writing"] = writer->writingSeconds();
  return update;
}

} // namespace breakpath::analyzer
