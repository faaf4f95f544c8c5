#include "analyzer/commands/run.h"

#include "analyzer/commands/behaviours.h"
#include "analyzer/commands/explore.h"
#include "analyzer/default_inputs.h"
#include "suite/bug_matching.h"
#include "suite/files/layout.h"
#include "suite/source_root.h"
#include "suite/suppressions.h"
#include "suite/trimming.h"
#include "support/error.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

/// Writes a bug's test at once, so that it can be replayed while the run goes on.
void preview(const suite::Finding& bug, suite::SuiteWriter& writer,
             const suite::RunOptions& options) {
  try {
    writer.preview(blankTest(options).with(bug.input, suite::outcomeAt(bug.kind)));
  } catch (const UserError& error) {
    // The finding shows its input, and there may be room by the end.
    options.warn(error.what());
  }
}

suite::StoredSuite readToResume(const suite::RunOptions& options, const suite::Progress& fresh) {
  suite::StoredSuite suite = suite::readSuite(options.out, options.warn);
  const std::string name = options.out.string();
  if (!suite.damaged.empty())
    throw UserError(fmt::format("{} cannot go on without its damaged tests", name),
                    "restore them, or use `breakpath update`");
  if (suite.progress.jobs > 0 && suite.progress.job == 0)
    throw UserError(fmt::format("{} was split into jobs", name),
                    "resume each job in it, and then use `breakpath gather`");
  if (suite.progress.program.empty() && suite.results.isCutShort())
    throw UserError(
        fmt::format("{} has no record of unfinished paths, which is not committed", name),
        "use `breakpath update`, which starts from its tests");
  if (suite.progress.program.empty())
    throw UserError(fmt::format("{} has no unfinished paths", name),
                    "use `breakpath update` if the program or a limit has changed");
  if (suite.progress.program != fresh.program)
    throw UserError(fmt::format("{} was started on another build of the program", name),
                    "resume with the same binary, or use `breakpath update`");
  return suite;
}

/// A command that is taken back must not cost a good suite. So an interrupted run keeps the tests
/// and bugs of the one that it replaces, until it is resumed and finishes. Gives that suite.
suite::Suite keepOlder(suite::Suite& suite, const suite::RunOptions& options) {
  suite::StoredSuite older = suite::readSuite(options.out, options.warn, suite::Extent::AllTests);
  const bool hasSameSources = suite.reportData.coverage.hasSourcesOf(older.reportData.coverage);
  const bool addsNothing = hasSameSources && older.results.isComplete() &&
                           older.code.setting == suite.code.setting &&
                           suite::matchBugs(older.results.bugs, suite.results.bugs).added.empty();
  if (suite.tests.empty() || addsNothing)
    throw UserError(fmt::format("the run was interrupted before {}, and {} is as it was",
                                suite.tests.empty() ? "its first test" : "it found anything new",
                                options.out.string()),
                    "");
  for (const auto& [name, test] : older.tests)
    if (!suite.tests.contains(name)) suite.progress.provisionalTests.insert(name);
  suite.takeTestsOf(older);
  suite.results.unreachedBugs = older.results.unreachedBugs;
  for (const suite::Finding& bug : suite::matchBugs(older.results.bugs, suite.results.bugs).gone)
    (hasSameSources && suite.tests.contains(bug.test) ? suite.results.bugs
                                                      : suite.results.unreachedBugs)
        .push_back(bug);
  return older;
}

} // namespace

suite::Results run(suite::RunOptions& options, const Callbacks& callbacks,
                   Cancellation& cancellation) {
  const auto start = Cancellation::Clock::now();
  const suite::Suppressions suppressions(options.suppressFile);
  const Target target = prepare(options, cancellation);
  addInputFunctions(options, target);
  suite::Suite suite = unexplored(options, target);
  suite::SuiteWriter writer(options.out);
  suite::StoredSuite earlier;
  if (options.resumes) suite = earlier = readToResume(options, suite.progress);

  std::vector<suite::Finding> told;
  const auto announce = [&](suite::Finding bug) {
    suppressions.mark(bug);
    if (std::ranges::any_of(told, [&](auto& each) { return suite::isSameBug(each, bug); })) return;
    told.push_back(bug);
    preview(bug, writer, options);
    callbacks.found(bug);
  };
  std::ranges::for_each(suite.results.bugs, announce);
  Callbacks own{.found = announce, .progressed = callbacks.progressed};
  writeAhead(own, writer, options);
  explore({.options = options,
           .target = target,
           .earlier = earlier,
           .callbacks = own,
           .cancellation = cancellation,
           .endsAt =
               [&](const suite::Finding& bug) {
                 return options.stopsAtBug && !suppressions.matches(bug);
               }},
          suite);
  for (const suite::Finding& bug : suite.results.bugs)
    for (const suite::Finding& old : told)
      if (suite::isSameBug(old, bug) && !old.isSuppressed() && !suite.tests.contains(old.test))
        callbacks.changedTest(bug);

  if (cancellation.interrupted() && !suite.progress.open.empty() && !options.resumes &&
      suite::layout::hasReport(options.out))
    suite::trim(suite, options, keepOlder(suite, options));
  else
    suite::trim(suite, options);
  suppressions.mark(suite.results);

  BehaviourRecorder recorder(target.observedBinary(),
                             suite::sourceRootOf(suite.reportData.coverage), cancellation,
                             options.warn);
  recorder.recordMissing(suite, options, endOfRecording(start, suite.results, cancellation));
  suite.results.seconds["native"] += recorder.secondsSpent();
  runFindingsOnUsersBinary(target, cancellation, suite);
  writer.commit(suite, options);
  suite.results.seconds["writing"] = writer.writingSeconds();
  return reportedResults(suite);
}

} // namespace breakpath::analyzer
