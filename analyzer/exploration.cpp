#include "analyzer/exploration.h"

#include "analyzer/explorer.h"
#include "analyzer/parallel/coordinator.h"
#include "analyzer/suite/records.h"

namespace breakpath::analyzer {

Target prepare(const RunOptions& options, Cancellation& cancellation) {
  cancellation.setDeadline(Cancellation::Clock::now() +
                           std::chrono::duration_cast<Cancellation::Clock::duration>(
                               std::chrono::duration<double>(options.limits.seconds)));
  return {options.targets, options.sources.flags};
}

Suite unexplored(const RunOptions& options, const Target& target) {
  debugger::checkExecutable(target.binary());
  const auto bound = [&](const std::filesystem::path& test) -> std::optional<Assignment> {
    if (test.empty()) return std::nullopt;
    return assignmentOf(readTest(test).input, options.interpreter.input);
  };
  return {.progress = {.program = shortHash(readFile(target.binary())),
                       .range = {bound(options.rangeFrom), bound(options.rangeTo)},
                       .open = {Subtree{}}}};
}

void explore(const Exploration& exploration, Suite& suite) {
  Progress& progress = suite.progress;
  progress.stoppedBecause.reset();
  if (progress.open.empty()) return;
  if (exploration.options.jobs > 1) return exploreInWorkers(exploration, suite);
  Suite found;
  withExplorer(exploration, progress.range, found, [&](Explorer& explorer) {
    explorer.add(std::move(progress.open));
    progress.stoppedBecause = explorer.explore();
    progress.open = explorer.open();
  });
  suite.absorb(std::move(found));
}

} // namespace breakpath::analyzer
