#pragma once

#include "suite/options.h"
#include "support/cancellation.h"

#include <optional>
#include <string>

namespace breakpath::analyzer {

/// Why a run that has followed this many paths must stop. It stops early enough to list that many
/// tests and waiting paths within its time.
std::optional<std::string> reachedLimit(const suite::Limits& limits,
                                        const Cancellation& cancellation, uint64_t paths,
                                        uint64_t items = 0);

/// For work whose Cancellation has no limit on memory. Takes a system call.
std::optional<std::string> reachedMemoryLimit(const suite::Limits& limits);

/// Both kinds of limit, cheap enough to ask before each turn.
class LimitWatch {
public:
  /// `tick` is called some twenty times a second, to show progress.
  LimitWatch(
      const suite::Limits& limits, const Cancellation& cancellation,
      std::function<void()> tick = [] {})
      : limits_(limits), cancellation_(cancellation), tick_(std::move(tick)) {}

  std::optional<std::string> reached(uint64_t paths, uint64_t items = 0);

private:
  const suite::Limits& limits_;
  const Cancellation& cancellation_;
  std::function<void()> tick_;
  Cancellation::Clock::time_point nextTick_;
};

} // namespace breakpath::analyzer
