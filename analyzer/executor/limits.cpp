#include "analyzer/executor/limits.h"

#include "support/size.h"

#include <fmt/core.h>

namespace breakpath::analyzer {

static std::string describeMemoryLimit(const suite::Limits& limits) {
  return fmt::format("the limit of {} was reached (--max-memory)", formatSize(limits.memory));
}

std::optional<std::string> reachedLimit(const suite::Limits& limits,
                                        const Cancellation& cancellation, uint64_t paths,
                                        uint64_t items) {
  constexpr std::chrono::microseconds timeToList(10);
  if (cancellation.interrupted()) return "the run was interrupted";
  if (Cancellation::Clock::now() + timeToList * items >= cancellation.deadline())
    return fmt::format("the limit of {} s was reached (--max-time)", limits.seconds);
  if (cancellation.isOutOfMemory()) return describeMemoryLimit(limits);
  if (paths >= limits.paths)
    return fmt::format("the limit of {} was reached (--max-paths)", counted(limits.paths, "path"));
  return std::nullopt;
}

std::optional<std::string> reachedMemoryLimit(const suite::Limits& limits) {
  if (peakMemory() < limits.memory) return std::nullopt;
  return describeMemoryLimit(limits);
}

std::optional<std::string> LimitWatch::reached(uint64_t paths, uint64_t items) {
  if (auto limit = reachedLimit(limits_, cancellation_, paths, items)) return limit;
  const auto now = Cancellation::Clock::now();
  if (now < nextTick_) return std::nullopt;
  nextTick_ = now + std::chrono::milliseconds(50);
  tick_();
  return reachedMemoryLimit(limits_);
}

} // namespace breakpath::analyzer
