#include "analyzer/commands/explore.h"

#include "analyzer/default_inputs.h"
#include "analyzer/parallel/coordinator.h"
#include "analyzer/searchers/phased.h"
#include "analyzer/suite_builder.h"

#include <ranges>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

/// It is likely a misspelt name, with which the run would be complete for nothing.
void warnOfUnopenedFiles(const suite::RunOptions& options, uint64_t opened) {
  for (const interp::StringOption& string : options.interpreter.input.strings) {
    if (string.channel == debugger::Channel::File && !string.isOptional() && !(opened & 1))
      options.warn(fmt::format("no path opened {}, which --file names", string.name));
    opened >>= 1;
  }
}

/// Whether the exploration has ended only because it could not follow the input.
bool hasLostMuch(const suite::RunOptions& options, const suite::Suite& suite) {
  if (!options.fuzzes || suite.progress.range.isBounded() || !suite.results.hasLostInput() ||
      wantsMoreInput(options, suite.results, Wishes::All))
    return false;
  // Each provisional test stands for a branch that the exploration may not have taken.
  const suite::Reach reach = suite.reportData.coverage.reach();
  return isMuch(reach.branches - reach.branchesReached + suite.progress.provisionalTests.size(),
                reach.branches);
}

void exploreOnce(const Exploration& exploration, suite::Suite& suite) {
  const suite::RunOptions& options = exploration.options;
  suite::Progress& progress = suite.progress;
  progress.stoppedBecause.reset();
  if (progress.open.empty()) return;
  suite::Suite found;
  PhasedSearcher searcher;
  std::optional<SuiteBuilder> builder;
  const auto startsAgain = [&] { return exploration.startsAgain(found.results); };
  const auto start = [&] {
    try {
      if (!builder) builder.emplace(exploration, progress.range, searcher, found);
    } catch (const Cancelled&) {
      if (!progress.open.empty()) progress.stoppedBecause = whyNotStarted(exploration);
    }
    return builder.has_value();
  };
  if (options.jobs > 1) {
    exploreInWorkers(exploration, suite);
  } else if (start()) {
    builder->add(std::move(progress.open));
    progress.stoppedBecause = builder->explore(startsAgain);
    if (progress.stoppedBecause) builder->describeUnfinished();
    progress.open = builder->executor().open();
    if (progress.stoppedBecause) builder->executor().leak();
    if (!options.resumes && !progress.range.isBounded() && progress.open.empty())
      warnOfUnopenedFiles(options, builder->openedSources());
    suite.absorb(std::exchange(found, {}));
  }
  // A job's provisional tests go when the jobs are gathered.
  if (!progress.open.empty() || progress.job > 0) return;
  if (!hasLostMuch(options, suite) || exploration.stopFor(suite.results))
    return suite.dropProvisional();

  if (!start()) return;
  builder->searchOn(startsAgain);
  builder->describeUnfinished();
  suite.absorb(std::move(found));
}

/// The bugs have been announced, so they stay with their tests. The other tests, and what they
/// cover, go to `setAside`.
void startAgain(suite::Suite& suite, suite::Suite& setAside) {
  suite::Suite fresh{
      .results = {.bugs = std::move(suite.results.bugs), .seconds = suite.results.seconds},
      .progress = {.program = suite.progress.program,
                   .open = {suite::Subtree{}},
                   .replayed = std::move(suite.progress.replayed)}};
  for (const suite::Finding& bug : fresh.results.bugs) {
    fresh.tests.insert(suite.tests.extract(bug.test));
    fresh.progress.provisionalTests.insert(suite.progress.provisionalTests.extract(bug.test));
  }
  for (const auto& [name, test] : suite.tests) setAside.progress.provisionalTests.insert(name);
  setAside.tests.merge(suite.tests);
  for (const auto& [name, purpose] : suite.purposes)
    setAside.keepFor(suite::Purpose::HelpersBranch, name);
  setAside.reportData.coverage.absorb(std::move(suite.reportData.coverage));
  suite = std::move(fresh);
}

} // namespace

void explore(Exploration exploration, suite::Suite& suite) {
  suite::RunOptions& options = exploration.options;
  const Cancellation& cancellation = exploration.cancellation;
  suite.results.seconds["static"] += exploration.target.secondsToPrepare();
  if (options.resumes || suite.progress.range.isBounded()) return exploreOnce(exploration, suite);

  suite::Suite setAside;
  while (true) {
    // Longer input makes all paths slower, so the shorter gets half of the time first.
    const auto now = Cancellation::Clock::now();
    const auto halfTime = now + (cancellation.deadline() - now) / 2;
    exploration.startsAgain = [&](const suite::Results& results) {
      return wantsMoreInput(options, results,
                            Cancellation::Clock::now() < halfTime ? Wishes::ForChannels
                                                                  : Wishes::Modest);
    };
    exploreOnce(exploration, suite);
    const Wishes wishes = suite.progress.open.empty() ? Wishes::All : Wishes::Modest;
    if (suite.progress.stoppedBecause || !addWantedInputs(options, suite.results, wishes)) break;
    constexpr size_t mostKnownInputs = 2000;
    for (const std::string& name :
         suite.progress.provisionalTests | std::views::take(mostKnownInputs))
      exploration.knownInputs.push_back(suite.tests.at(name).input);
    startAgain(suite, setAside);
    exploration.isRepeated = true;
  }
  if (!suite.progress.open.empty()) suite.absorb(std::move(setAside));

  suite::Results& results = suite.results;
  if (results.isComplete() && suite.progress.open.empty() && results.statistics.paths == 0)
    results.incompleteBecause.push_back(
        {suite::Incompleteness::NarrowInput,
         "the assumptions of the harness admit no input, so nothing was checked"});
}

} // namespace breakpath::analyzer
