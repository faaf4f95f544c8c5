#include "support/child_process.h"

#include <array>
#include <csignal>
#include <cstdio>

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

namespace breakpath {

void MessageSocket::send(std::string_view message) const {
  const uint64_t size = message.size();
  const auto bytes = std::string(reinterpret_cast<const char*>(&size), sizeof size).append(message);
  for (std::string_view left = bytes; !left.empty();) {
    const ssize_t count = TEMP_FAILURE_RETRY(::send(get(), left.data(), left.size(), MSG_NOSIGNAL));
    if (count < 0) return;
    left.remove_prefix(count);
  }
}

std::optional<std::string> MessageSocket::receive() const {
  uint64_t size = 0;
  std::string header;
  std::string message;
  readUpTo(header, sizeof size);
  if (header.copy(reinterpret_cast<char*>(&size), sizeof size) < sizeof size) return std::nullopt;
  readUpTo(message, size);
  return message.size() == size ? std::optional(std::move(message)) : std::nullopt;
}

ChildProcess::ChildProcess(Group group, const std::function<void(const MessageSocket&)>& work)
    : group_(group) {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  socket_ = {Descriptor(ends[0])};
  const MessageSocket theirs{Descriptor(ends[1])};
  const pid_t parent = getpid();
  std::fflush(nullptr);
  pid_ = checked(fork(), "fork");
  // Both do this, as either may run first.
  if (group == OwnGroup) setpgid(pid_, pid_);
  if (pid_ > 0) return;

  // This is a copy of the parent, whose files are not ours to clean up.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  try {
    work(theirs);
    _exit(0);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    _exit(1);
  }
}

ChildProcess::~ChildProcess() {
  if (pid_ > 0) kill();
}

void ChildProcess::signal(int number) const { ::kill(pid_, number); }

ChildProcess::End ChildProcess::kill() {
  ::kill(group_ == OwnGroup ? -pid_ : pid_, SIGKILL);
  End end;
  rusage usage{};
  TEMP_FAILURE_RETRY(wait4(pid_, &end.status, 0, &usage));
  pid_ = 0;
  for (const timeval& time : {usage.ru_utime, usage.ru_stime})
    end.cpuMilliseconds += time.tv_sec * 1000 + time.tv_usec / 1000;
  return end;
}

ChildProcess::End ChildProcess::wait() {
  // Until it is collected, its number names its group and no one else's.
  siginfo_t ignored{};
  TEMP_FAILURE_RETRY(waitid(P_PID, pid_, &ignored, WEXITED | WNOWAIT));
  return kill();
}

} // namespace breakpath
