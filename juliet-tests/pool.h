// Runs each task in a ChildProcess, so that a crash or a hang costs one task only.
#pragma once

#include "support/cancellation.h"

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

namespace breakpath::juliet {

struct TaskEnd {
  /// What the task returned, if it did.
  std::string answer;
  /// Or else how it ended, such as "was ended by SIGSEGV".
  std::string failure;
  /// With the processes that it waited for.
  uint64_t cpuMilliseconds = 0;
};

struct Tasks {
  size_t count = 0;
  unsigned atOnce = 1;
  /// A task that takes longer is killed.
  std::chrono::duration<double> patience;
  /// Runs in the child.
  std::function<std::string(size_t)> work;
  std::function<void(size_t, const TaskEnd&)> ended;
};

/// On an interruption it kills the tasks that are running, and does not tell of them.
void runForked(const Tasks& tasks, const Cancellation& cancellation);

} // namespace breakpath::juliet
