#include "analyzer/executor/limits.h"

#include "support/size.h"

#include <fmt/core.h>

namespace breakpath::analyzer {

std::optional<std::string> reachedLimit(const suite::Limits& limits,
                                        const Cancellation& cancellation, uint64_t paths,
                                        uint64_t tests) {
  constexpr std::chrono::microseconds timeToWriteTest(60);
  if (cancellation.interrupted()) return "the run was interrupted";
  if (Cancellation::Clock::now() + timeToWriteTest * tests >= cancellation.deadline())
    return fmt::format("the limit of {} s was reached (--max-time)", limits.seconds);
  if (paths >= limits.paths)
    return fmt::format("the limit of {} was reached (--max-paths)", counted(limits.paths, "path"));
  return std::nullopt;
}

std::optional<std::string> reachedMemoryLimit(const suite::Limits& limits) {
  if (peakMemory() < limits.memory) return std::nullopt;
  return fmt::format("the limit of {} was reached (--max-memory)", formatSize(limits.memory));
}

std::optional<std::string> LimitWatch::reached(uint64_t paths, uint64_t tests) {
  if (auto limit = reachedLimit(limits_, cancellation_, paths, tests)) return limit;
  const auto now = Cancellation::Clock::now();
  if (now < nextTick_) return std::nullopt;
  nextTick_ = now + std::chrono::milliseconds(50);
  tick_();
  return reachedMemoryLimit(limits_);
}

} // namespace breakpath::analyzer
