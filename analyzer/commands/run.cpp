#include "analyzer/commands/run.h"

#include "analyzer/commands/behaviours.h"
#include "analyzer/commands/explore.h"
#include "suite/files/folder.h"
#include "suite/files/layout.h"
#include "support/error.h"
#include "support/stopwatch.h"

#include <algorithm>

#include "analyzer/default_inputs.h"
#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

/// Writes a bug's test at once, so that it can be replayed while the run goes on.
void preview(const suite::Finding& bug, suite::SuiteWriter& writer,
             const suite::RunOptions& options) {
  suite::Test test = blankTest(options);
  test.input = bug.input;
  test.outcome.bug = std::string(nameOf(bug.kind));
  try {
    writer.preview(test);
  } catch (const UserError& error) {
    // The finding shows its input, and there may be room by the end.
    options.warn(error.what());
  }
}

suite::Suite readToResume(const suite::RunOptions& options, const suite::Progress& fresh) {
  suite::StoredSuite suite = suite::readSuite(options.out, options.warn);
  const std::string name = options.out.string();
  if (!suite.damaged.empty())
    throw UserError(fmt::format("{} cannot go on without its damaged tests", name),
                    "restore them, or use `breakpath update`");
  if (suite.progress.jobs > 0 && suite.progress.job == 0)
    throw UserError(fmt::format("{} was split into jobs", name),
                    "resume each job in it, and then use `breakpath gather`");
  if (suite.progress.program.empty())
    throw UserError(fmt::format("{} has no unfinished paths", name),
                    "use `breakpath update` if the program or a limit has changed");
  if (suite.progress.program != fresh.program)
    throw UserError(fmt::format("{} was started on another build of the program", name),
                    "resume with the same binary, or use `breakpath update`");
  return suite;
}

} // namespace

suite::Results run(suite::RunOptions& options, const Callbacks& callbacks,
                   Cancellation& cancellation) {
  const auto start = Cancellation::Clock::now();
  const Target target = prepare(options, cancellation);
  addInputFunctions(options, target);
  suite::Suite suite = unexplored(options, target);
  suite::SuiteWriter writer(options.out);
  suite::Suite earlier;
  if (options.resumes) suite = earlier = readToResume(options, suite.progress);

  std::vector<suite::Finding> told;
  const auto announce = [&](const suite::Finding& bug) {
    if (std::ranges::any_of(told, [&](auto& each) { return suite::isSameBug(each, bug); })) return;
    told.push_back(bug);
    preview(bug, writer, options);
    callbacks.found(bug);
  };
  std::ranges::for_each(suite.results.bugs, announce);
  explore({.options = options,
           .target = target,
           .earlier = earlier,
           .callbacks = {.found = announce, .progressed = callbacks.progressed},
           .cancellation = cancellation,
           .endsAt = [&](const suite::Finding&) { return options.stopsAtBug; }},
          suite);
  for (const suite::Finding& bug : suite.results.bugs)
    for (const suite::Finding& old : told)
      if (suite::isSameBug(old, bug) && !suite.tests.contains(old.test)) callbacks.changedTest(bug);

  // A command that is taken back at once must not leave an empty suite in place of a good one.
  if (cancellation.interrupted() && suite.tests.empty() && !options.resumes &&
      std::filesystem::exists(options.out / suite::layout::reportName))
    throw UserError(
        fmt::format("the run was interrupted before its first test, and {} is as it was",
                    options.out.string()),
        "");

  // Running a test can cost more than finding it. What there is no time for, `update` records.
  // Native work is no reason for more time, since each test would do it all again.
  const std::chrono::duration<double> spent = Cancellation::Clock::now() - start;
  const double seconds =
      suite.progress.stoppedBecause ? 0 : (spent.count() - suite.results.seconds["native"]) / 2;
  const std::chrono::duration<double> budget(std::clamp(seconds, 0.15, 10.0));
  BehaviourRecorder(target.observedBinary(), budget, cancellation, options.warn)
      .recordMissing(suite);
  runFindingsOnUsersBinary(target, cancellation, suite);
  writer.commit(suite, options);
  suite.results.seconds["writing"] = writer.writingSeconds();
  return reportedResults(suite);
}

} // namespace breakpath::analyzer
