// Interrupts a run that takes too long or too much memory, or is cancelled. LLDB's own waits count
// in whole seconds, so a thread looks now and then, and sends SIGSTOP.
#pragma once

#include "debugger/process/process.h"

#include <mutex>
#include <optional>
#include <thread>

namespace breakpath::debugger {

class Watchdog {
public:
  Watchdog(const LaunchOptions& options, const Cancellation& cancellation);

  /// Gives the limit that held before.
  std::chrono::milliseconds exchangeHangLimit(std::chrono::milliseconds limit);

  /// Watches a process for as long as it lives.
  class Watch {
  public:
    Watch(Watchdog& watchdog, int pid);
    ~Watch();

    /// Why the run must end, if it must. A SIGSTOP without a reason is left over from an earlier
    /// run.
    std::optional<Stop> verdict() const;

  private:
    Watchdog& watchdog_;
  };

private:
  void patrol();
  std::optional<Stop> judge() const;
  void noteWhetherAsleep();

  std::chrono::milliseconds hangLimit_;
  const uint64_t memoryLimit_;
  const Cancellation& cancellation_;
  std::mutex mutex_;
  int pid_ = 0;
  Cancellation::Clock::time_point start_;
  /// The process has been seen asleep in one and the same wait so many times in a row.
  unsigned looksAsleep_ = 0;
  uint64_t waits_ = 0;
  std::jthread thread_;
};

} // namespace breakpath::debugger
