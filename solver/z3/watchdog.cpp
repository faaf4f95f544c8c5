#include "solver/z3/watchdog.h"

#include "support/periodic.h"
#include "support/size.h"

namespace breakpath::solver {

Watchdog::Watchdog(const Cancellation& cancellation, std::function<void()> interrupt)
    : cancellation_(cancellation), interrupt_(std::move(interrupt)),
      thread_(periodically(std::chrono::milliseconds(20), mutex_, [this] { watch(); })) {}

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
  if (!isArmed_) return;
  if (Clock::now() < deadline_ && !cancellation_.requested() && peakMemory() < memoryLimit_) return;
  hasInterrupted_ = true;
  interrupt_();
}

} // namespace breakpath::solver
