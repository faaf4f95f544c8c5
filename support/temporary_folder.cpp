#include "support/error.h"
#include "support/files.h"

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

namespace breakpath {
namespace {

/// Gives its process number, or zero if it cannot start. It is in a session of its own, so that a
/// signal to our group spares it. A child of ours may still be writing when it first tries.
int startJanitor(std::string folder, const Descriptor& pipe) {
  std::array<std::string, 3> words{"/bin/sh", "-c",
                                   R"(read -r _; rm -rf -- "$0" || { sleep 1; rm -rf -- "$0"; })"};
  std::array arguments{words[0].data(), words[1].data(), words[2].data(), folder.data(),
                       static_cast<char*>(nullptr)};
  char* environment = nullptr;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, pipe.get(), STDIN_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  pid_t pid = 0;
  if (posix_spawn(&pid, arguments[0], &actions, &attributes, arguments.data(), &environment) != 0)
    pid = 0;
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  return pid;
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
