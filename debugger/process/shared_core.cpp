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

void SharedCore::follow(const CorePin& caller) {
  if (const int core = sched_getcpu(); std::exchange(core_, core) != core)
    for (const int other : others_) caller.bring(other);
}

} // namespace breakpath::debugger
