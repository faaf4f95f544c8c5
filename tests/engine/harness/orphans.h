#pragma once

#include "support/files.h"

#include <thread>

#include <sys/prctl.h>
#include <sys/wait.h>

namespace breakpath::testing {

/// From now on, whatever a run orphans becomes a child of this process.
class Orphans {
public:
  Orphans() { checked(prctl(PR_SET_CHILD_SUBREAPER, 1), "prctl"); }

  bool allEnd() const {
    for (int tries = 0; tries < 2000; ++tries) {
      while (waitpid(-1, nullptr, WNOHANG | __WALL) > 0) continue;
      if (children() == own_) return true;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return false;
  }

private:
  static std::string children() { return readFile("/proc/thread-self/children"); }

  /// Each temporary folder has one.
  std::string own_ = children();
};

} // namespace breakpath::testing
