#include "support/cancellation.h"

#include "support/size.h"

namespace breakpath {

bool Cancellation::requested() const {
  const Clock::time_point now = Clock::now();
  return interrupted() || now - grace_.load() >= deadline() || isOutOfMemory(now);
}

bool Cancellation::isOutOfMemory(Clock::time_point now) const {
  if (now >= nextLookAtMemory_.load()) {
    nextLookAtMemory_ = now + std::chrono::milliseconds(4);
    memory_ = peakMemory();
  }
  return memory_ >= memoryLimit_ - memoryLimit_ / 5;
}

} // namespace breakpath
