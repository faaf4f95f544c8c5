#include "analyzer/exploration.h"

#include "analyzer/executor/seeds.h"
#include "suite/files/records.h"

namespace breakpath::analyzer {

Target prepare(const suite::RunOptions& options, Cancellation& cancellation) {
  const auto end =
      Cancellation::Clock::now() + std::chrono::duration_cast<Cancellation::Clock::duration>(
                                       std::chrono::duration<double>(options.limits.seconds));
  cancellation.setDeadline(std::min(end, options.latestEnd));
  return {options, cancellation};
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

suite::Test blankTest(const suite::RunOptions& options) {
  return {options.arguments, options.interpreter.input.functions};
}

} // namespace breakpath::analyzer
