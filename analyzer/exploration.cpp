#include "analyzer/exploration.h"

#include "analyzer/executor/limits.h"
#include "analyzer/executor/seeds.h"
#include "suite/files/records.h"
#include "suite/trimming.h"

namespace breakpath::analyzer {

Target prepare(const suite::RunOptions& options, Cancellation& cancellation) {
  const auto end =
      Cancellation::Clock::now() + std::chrono::duration_cast<Cancellation::Clock::duration>(
                                       std::chrono::duration<double>(options.limits.seconds));
  cancellation.setDeadline(std::min(end, options.latestEnd));
  cancellation.setMemoryLimit(options.limits.memory);
  return {options, cancellation};
}

std::string whyNotStarted(const Exploration& exploration) {
  return reachedLimit(exploration.options.limits, exploration.cancellation, 0)
             .value_or("the run was stopped") +
         (exploration.isRepeated ? " as it started again with more input"
                                 : " while the sources were read");
}

suite::Suite unexplored(const suite::RunOptions& options, const Target& target) {
  const auto bound = [&](const std::filesystem::path& test) -> std::optional<suite::Assignment> {
    if (test.empty()) return std::nullopt;
    return assignmentOf(suite::readTest(test).input, options.interpreter.input);
  };
  return {.progress = {.program = target.fingerprint(),
                       .range = {bound(options.rangeFrom), bound(options.rangeTo)},
                       .open = {suite::Subtree{}}}};
}

void writeAhead(Callbacks& callbacks, suite::SuiteWriter& writer,
                const suite::RunOptions& options) {
  if (!suite::mostTests(options))
    callbacks.tested =
        std::bind_front(&suite::SuiteWriter::writeAhead, &writer,
                        options.jobs > 1 ? std::launch::deferred : std::launch::async);
}

suite::Test blankTest(const suite::RunOptions& options) {
  return {options.arguments, options.interpreter.input.functions};
}

} // namespace breakpath::analyzer
