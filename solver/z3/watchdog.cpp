#include "solver/z3/watchdog.h"

#include "support/size.h"

namespace breakpath::solver {

Watchdog::Watchdog(const Cancellation& cancellation, std::function<void()> interrupt)
    : cancellation_(cancellation), interrupt_(std::move(interrupt)), thread_([this] { watch(); }) {}

Watchdog::~Watchdog() {
  {
    const std::lock_guard lock(mutex_);
    isEnding_ = true;
  }
  ending_.notify_one();
  thread_.join();
}

void Watchdog::arm(Clock::time_point deadline, uint64_t memoryLimit) {
  const std::lock_guard lock(mutex_);
  deadline_ = deadline;
  memoryLimit_ = memoryLimit;
  isArmed_ = true;
  hasInterrupted_ = false;
}

bool Watchdog::disarm() {
  const std::lock_guard lock(mutex_);
  isArmed_ = false;
  return hasInterrupted_;
}

void Watchdog::watch() {
  constexpr std::chrono::milliseconds period(20);
  std::unique_lock lock(mutex_);
  while (!ending_.wait_for(lock, period, [this] { return isEnding_; })) {
    if (!isArmed_) continue;
    if (Clock::now() < deadline_ && !cancellation_.requested() && peakMemory() < memoryLimit_)
      continue;
    hasInterrupted_ = true;
    interrupt_();
  }
}

} // namespace breakpath::solver
