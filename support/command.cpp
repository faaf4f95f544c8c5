#include "support/command.h"

#include "support/descriptor.h"
#include "support/error.h"
#include "support/spawn.h"

#include <array>
#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>

namespace breakpath {
namespace {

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
  const int child = spawn(
      words,
      {.environment = environmentWith(options.variables),
       .descriptors = {{-1, STDIN_FILENO}, {ends[1], STDOUT_FILENO}, {ends[1], STDERR_FILENO}},
       .grouping = options.shouldStop ? SpawnOptions::OwnGroup : SpawnOptions::OurGroup,
       .directory = directory,
       .searchesPath = true});
  const int error = errno;
  close(ends[1]);
  if (child == 0)
    throw UserError(fmt::format("cannot run {}: {}", words[0], std::strerror(error)),
                    "install it, or put it on PATH");

  CommandResult result{.output = readOutput(ends[0], child, options.shouldStop)};
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  result.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return result;
}

} // namespace breakpath
