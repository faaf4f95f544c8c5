#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <stdexcept>

namespace breakpath {

/// Thrown by work that has nothing to show unless it is finished, such as parsing.
struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("a limit or a signal came before the sources were read") {}
};

/// Tells long work when to give up: at a deadline, near a limit of memory, or when asked from a
/// signal handler or another thread. The caller owns it, and it outlives the work.
class Cancellation {
public:
  using Clock = std::chrono::steady_clock;

  void setDeadline(Clock::time_point deadline) { deadline_ = deadline; }
  Clock::time_point deadline() const { return deadline_; }
  /// Work that is under way may go on for so long past the deadline.
  void setGrace(Clock::duration grace) { grace_ = grace; }

  /// Of this process. It gives up before that, to leave room for writing results.
  void setMemoryLimit(uint64_t bytes) { memoryLimit_ = bytes; }
  bool isOutOfMemory() const { return isOutOfMemory(Clock::now()); }

  void interrupt() { interrupted_ = true; }
  bool interrupted() const { return interrupted_; }

  bool requested() const;

private:
  bool isOutOfMemory(Clock::time_point now) const;

  std::atomic<bool> interrupted_ = false;
  std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();
  std::atomic<Clock::duration> grace_ = Clock::duration::zero();
  std::atomic<uint64_t> memoryLimit_ = ~uint64_t{0};
  mutable std::atomic<uint64_t> memory_ = 0;
  mutable std::atomic<Clock::time_point> nextLookAtMemory_ = Clock::time_point();
};

} // namespace breakpath
