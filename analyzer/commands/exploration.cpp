#include "analyzer/executor/exploration.h"

#include "analyzer/executor/executor.h"
#include "analyzer/parallel/coordinator.h"
#include "suite/files/records.h"

namespace breakpath::analyzer {

Target prepare(const suite::RunOptions& options, Cancellation& cancellation) {
  cancellation.setDeadline(Cancellation::Clock::now() +
                           std::chrono::duration_cast<Cancellation::Clock::duration>(
                               std::chrono::duration<double>(options.limits.seconds)));
  return {options.targets, options.sources.flags};
}

suite::Suite unexplored(const suite::RunOptions& options, const Target& target) {
  debugger::checkExecutable(target.binary());
  const auto bound = [&](const std::filesystem::path& test) -> std::optional<suite::Assignment> {
    if (test.empty()) return std::nullopt;
    return assignmentOf(suite::readTest(test).input, options.interpreter.input);
  };
  return {.progress = {.program = suite::shortHash(readFile(target.binary())),
                       .range = {bound(options.rangeFrom), bound(options.rangeTo)},
                       .open = {suite::Subtree{}}}};
}

void explore(const Exploration& exploration, suite::Suite& suite) {
  suite::Progress& progress = suite.progress;
  progress.stoppedBecause.reset();
  if (progress.open.empty()) return;
  if (exploration.options.jobs > 1) return exploreInWorkers(exploration, suite);
  suite::Suite found;
  withExecutor(exploration, progress.range, found, [&](Executor& executor) {
    executor.add(std::move(progress.open));
    progress.stoppedBecause = executor.explore();
    progress.open = executor.open();
  });
  suite.absorb(std::move(found));
}

} // namespace breakpath::analyzer
