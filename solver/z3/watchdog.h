// Z3 cannot poll a Cancellation, so a thread does that for it while it works.
#pragma once

#include "support/cancellation.h"

#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>

namespace breakpath::solver {

class Watchdog {
public:
  using Clock = Cancellation::Clock;

  /// `interrupt` is called on the watchdog's thread, again and again until disarm().
  Watchdog(const Cancellation& cancellation, std::function<void()> interrupt);

  void arm(Clock::time_point deadline, uint64_t memoryLimit);
  /// Whether it interrupted since arm().
  bool disarm();

private:
  void watch();

  const Cancellation& cancellation_;
  std::function<void()> interrupt_;
  std::mutex mutex_;
  Clock::time_point deadline_;
  uint64_t memoryLimit_ = 0;
  bool isArmed_ = false;
  bool hasInterrupted_ = false;
  std::jthread thread_;
};

} // namespace breakpath::solver
