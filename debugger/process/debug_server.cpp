#include "debugger/process/debug_server.h"

#include "support/error.h"
#include "support/spawn.h"

#include <array>
#include <csignal>
#include <cstring>

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/wait.h>

namespace breakpath::debugger {

std::string debugServerPath() {
  const char* chosen = std::getenv("LLDB_DEBUGSERVER_PATH");
  return chosen ? chosen : BREAKPATH_LLVM_ROOT "/bin/lldb-server";
}

DebugServer::DebugServer() {
  constexpr int theirNumber = STDERR_FILENO + 1;
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  socket_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  const std::string path = debugServerPath();
  // It asks `lsb_release` for the name of the distribution, which nothing needs. That script takes
  // 30 ms, but gives up at once if it finds no tools.
  pid_ = spawn(
      {path, "gdbserver", fmt::format("--fd={}", theirNumber), "--native-regs"},
      {environmentWith({"PATH=/nonexistent"}),
       {{theirs.get(), theirNumber}, {-1, STDIN_FILENO}, {-1, STDOUT_FILENO}, {-1, STDERR_FILENO}},
       SpawnOptions::OwnSession});
  if (pid_ == 0)
    throw UserError(fmt::format("cannot run lldb-server at {}: {}", path, std::strerror(errno)),
                    "install the package lldb-19, or name the file in LLDB_DEBUGSERVER_PATH");
}

DebugServer::~DebugServer() {
  kill();
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

void DebugServer::kill() const { ::kill(pid_, SIGKILL); }

std::string DebugServer::url() const { return fmt::format("fd://{}", socket_.get()); }

} // namespace breakpath::debugger
