// Forked copies of this process, and the messages between them and it. A fork spares each the
// loading of LLVM. The parent must have no other thread, and must not have started LLDB.
#pragma once

#include "support/descriptor.h"

#include <functional>
#include <optional>
#include <vector>

#include <poll.h>

namespace breakpath {

/// One end of a pair of sockets.
struct MessageSocket : Descriptor {
  /// A message to an end that is gone is lost. receive() tells of that.
  void send(std::string_view message) const;
  /// Waits for a whole message. Nothing if the other end is gone.
  std::optional<std::string> receive() const;
  /// Whether a message has begun to arrive, or the other end is gone.
  bool hasNews() const { return becomesReadable({}); }
};

/// It dies with this object, and with this process.
class ChildProcess {
public:
  /// A group of its own holds all that it starts, and keeps Ctrl-C from passing for a crash.
  enum Group : bool { OurGroup, OwnGroup };

  struct End {
    /// As `waitpid` puts it.
    int status = 0;
    /// With the processes that it waited for.
    uint64_t cpuMilliseconds = 0;
  };

  /// The child runs `work` and exits, with status 1 if that throws.
  ChildProcess(Group group, const std::function<void(const MessageSocket&)>& work);
  ~ChildProcess();

  const MessageSocket& socket() const { return socket_; }
  void signal(int number) const;
  // Only one of these may be called, once. Both kill what is left of its own group.
  End kill();
  End wait();

private:
  Group group_;
  pid_t pid_ = 0;
  MessageSocket socket_;
};

/// Returns when one of the ChildProcesses has news, `patience` is over, or a signal arrives.
template <typename Children>
void awaitNews(const Children& children, std::chrono::milliseconds patience) {
  std::vector<pollfd> requests;
  requests.reserve(children.size());
  for (const ChildProcess& child : children) requests.push_back({child.socket().get(), POLLIN, 0});
  poll(requests.data(), requests.size(), static_cast<int>(patience.count()));
}

} // namespace breakpath
