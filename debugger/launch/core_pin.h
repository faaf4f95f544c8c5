// Processes that only ever wait for each other are quickest on one core. In a virtual machine,
// waking an idle core for each message doubles the time.
#pragma once

#include <sched.h>

namespace breakpath::debugger {

/// Keeps the calling thread on the core that it happens to be on, for as long as this lives.
class CorePin {
public:
  CorePin() {
    const int core = sched_getcpu();
    if (core < 0 || sched_getaffinity(0, sizeof usual_, &usual_) != 0) return;
    CPU_SET(core, &here_);
    bring(0);
  }
  ~CorePin() { sched_setaffinity(0, sizeof usual_, &usual_); }
  CorePin(const CorePin&) = delete;
  CorePin& operator=(const CorePin&) = delete;

  /// That thread stays there.
  void bring(int thread) const { sched_setaffinity(thread, sizeof here_, &here_); }

private:
  /// Both are empty if there is no pin, and the kernel refuses an empty set.
  cpu_set_t usual_{}, here_{};
};

} // namespace breakpath::debugger
