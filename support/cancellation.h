#pragma once

#include <atomic>
#include <chrono>

namespace breakpath {

/// Tells long work when to give up: at a deadline, or when asked from a signal handler or another
/// thread. The caller owns it, and it outlives the work.
class Cancellation {
public:
  using Clock = std::chrono::steady_clock;

  void setDeadline(Clock::time_point deadline) { deadline_ = deadline; }
  Clock::time_point deadline() const { return deadline_; }

  void interrupt() { interrupted_ = true; }
  bool interrupted() const { return interrupted_; }

  bool requested() const { return interrupted() || Clock::now() >= deadline(); }

private:
  std::atomic<bool> interrupted_ = false;
  std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();
};

} // namespace breakpath
