#include "support/error.h"
#include "support/files.h"
#include "support/spawn.h"

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/wait.h>

namespace breakpath {
namespace {

/// Gives its process number, or zero if it cannot start. It is in a session of its own, so that a
/// signal to our group spares it. A child of ours may still be writing when it first tries.
int startJanitor(const std::string& folder, const Descriptor& pipe) {
  return spawn(
      {"/bin/sh", "-c", R"(read -r _; rm -rf -- "$0" || { sleep 1; rm -rf -- "$0"; })", folder},
      {.descriptors = {{pipe.get(), STDIN_FILENO}}, .grouping = SpawnOptions::OwnSession});
}

} // namespace

TemporaryFolder::TemporaryFolder() {
  const char* variable = std::getenv("TMPDIR");
  const std::filesystem::path parent = variable && *variable ? variable : "/tmp";
  // The janitor must know the name before there is a folder, so the name has to be unique.
  uint64_t number = 0;
  checked(getentropy(&number, sizeof number), "getentropy");
  std::error_code ignored;
  path_ = std::filesystem::weakly_canonical(std::filesystem::absolute(parent), ignored) /
          fmt::format("breakpath-{:016x}", number);
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "pipe");
  lifeline_ = Descriptor(ends[1]);
  janitor_ = startJanitor(path_, Descriptor(ends[0]));
  if (mkdir(path_.c_str(), S_IRWXU) == 0) return;
  const int error = errno;
  dismissJanitor();
  throw UserError(fmt::format("cannot create {}: {}", path_.string(), std::strerror(error)),
                  error == ENOSPC ? "free some space" : "check the path and its permissions");
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  dismissJanitor();
}

void TemporaryFolder::dismissJanitor() {
  if (janitor_ == 0) return;
  kill(janitor_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(std::exchange(janitor_, 0), nullptr, 0));
}

} // namespace breakpath
