#include "support/command.h"

#include "support/descriptor.h"
#include "support/error.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

namespace breakpath {
namespace {

std::vector<char*> environmentWith(const std::vector<std::string>& variables) {
  std::vector<char*> entries;
  entries.reserve(variables.size());
  for (const std::string& variable : variables)
    entries.push_back(const_cast<char*>(variable.c_str()));
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    if (std::ranges::none_of(variables, [&](const auto& own) { return own.starts_with(name); }))
      entries.push_back(*entry);
  }
  entries.push_back(nullptr);
  return entries;
}

std::string readOutput(int descriptor, pid_t group, const std::function<bool()>& shouldStop) {
  constexpr int pollMilliseconds = 20;
  std::string output;
  std::array<char, 4096> block;
  for (;;) {
    if (shouldStop && shouldStop()) {
      kill(-group, SIGKILL);
      return output;
    }
    if (pollfd request{descriptor, POLLIN, 0};
        shouldStop && poll(&request, 1, pollMilliseconds) <= 0)
      continue;
    const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, block.data(), block.size()));
    if (count <= 0) return output;
    output.append(block.data(), count);
  }
}

} // namespace

CommandResult runCommand(const std::vector<std::string>& words,
                         const std::filesystem::path& directory, const CommandOptions& options) {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "pipe");
  const Descriptor output(ends[0]);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  if (!directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());

  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (options.shouldStop) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(),
                                 environmentWith(options.variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0)
    throw UserError(fmt::format("cannot run {}: {}", words[0], std::strerror(error)),
                    "install it, or put it on PATH");

  CommandResult result{.output = readOutput(ends[0], child, options.shouldStop)};
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  result.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return result;
}

} // namespace breakpath
