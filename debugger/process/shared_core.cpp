#include "debugger/process/shared_core.h"

#include "debugger/launch/proc_files.h"

#include <filesystem>
#include <utility>

namespace breakpath::debugger {

void SharedCore::gather(int server) {
  others_ = {server};
  core_ = -1;
  std::error_code ignored;
  for (const std::filesystem::path& task :
       std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    const int thread = std::stoi(task.filename());
    const std::string name = readProcFile(thread, "comm");
    if (name.starts_with("intern-state") || name.starts_with("b-remote.async"))
      others_.push_back(thread);
  }
}

SharedCore::Visit::Visit(SharedCore& shared) {
  const int core = sched_getcpu();
  if (core < 0 || sched_getaffinity(0, sizeof usual_, &usual_) != 0) return;
  cpu_set_t here{};
  CPU_SET(core, &here);
  sched_setaffinity(0, sizeof here, &here);
  if (std::exchange(shared.core_, core) == core) return;
  for (const int other : shared.others_) sched_setaffinity(other, sizeof here, &here);
}

// The kernel refuses an empty set.
SharedCore::Visit::~Visit() { sched_setaffinity(0, sizeof usual_, &usual_); }

} // namespace breakpath::debugger
