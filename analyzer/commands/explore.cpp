#include "analyzer/commands/explore.h"

#include "analyzer/parallel/coordinator.h"
#include "analyzer/searchers/phased.h"
#include "analyzer/suite_builder.h"

namespace breakpath::analyzer {
namespace {

/// It is likely a misspelt name, with which the run would be complete for nothing.
void warnOfUnopenedFiles(const suite::RunOptions& options, uint64_t opened) {
  for (const interp::StringOption& string : options.interpreter.input.strings) {
    if (string.channel == debugger::Channel::File && !(opened & 1))
      options.warn(fmt::format("no path opened {}, which --file names", string.name));
    opened >>= 1;
  }
}

} // namespace

void explore(const Exploration& exploration, suite::Suite& suite) {
  const suite::RunOptions& options = exploration.options;
  suite::Progress& progress = suite.progress;
  progress.stoppedBecause.reset();
  if (progress.open.empty()) return;
  if (options.jobs > 1) return exploreInWorkers(exploration, suite);
  suite::Suite found;
  {
    PhasedSearcher searcher;
    SuiteBuilder builder(exploration, progress.range, searcher, found);
    builder.add(std::move(progress.open));
    progress.stoppedBecause = builder.explore();
    progress.open = builder.executor().open();
    if (!options.resumes && !progress.range.from && !progress.range.to && progress.open.empty())
      warnOfUnopenedFiles(options, builder.openedSources());
  }
  suite.absorb(std::move(found));
}

} // namespace breakpath::analyzer
