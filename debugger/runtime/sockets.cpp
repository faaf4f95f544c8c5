// Sockets with no network behind them. A connection is a file that holds all that it receives, and
// what is sent on it is dropped.
#include "debugger/runtime/runtime.h"

#include <cerrno>
#include <cstdlib>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

namespace breakpath::runtime {
namespace {

constexpr int keptFlags = O_CLOEXEC | O_NONBLOCK;

/// The source of the connection with this ordinal, or -1.
int findConnection(unsigned ordinal) {
  for (unsigned number = 0; number < control().sourceCount; ++number)
    if (control().sources[number].channel == Channel::Connection && ordinal-- == 0)
      return static_cast<int>(number);
  return -1;
}

long openEmpty(Opening::Kind kind, int flags) {
  control().touchedFiles = true;
  const long descriptor = kernel(SYS_open, "/dev/null", O_RDWR | flags);
  setOpening(descriptor, {kind, 0, 0, ++openings().count});
  return descriptor;
}

/// A server would wait for the next one for ever, so the run ends after the last.
long openConnection(int flags) {
  if (openings().connections == mostConnections) {
    refuse("one more connection", 0);
    exit(0);
  }
  const int source = findConnection(openings().connections++);
  return source < 0 ? openEmpty(Opening::Connection, flags)
                    : openSource(source, Opening::Connection, O_RDWR | flags);
}

long connectSocket(long socket) {
  const long connection = openConnection(0);
  if (connection < 0) return connection;
  kernel(SYS_dup2, connection, socket);
  kernel(SYS_close, connection);
  setOpening(socket, openingOf(connection));
  setOpening(connection, {});
  return 0;
}

long giveAddress(void* address, socklen_t* size) {
  if (!address || !size) return 0;
  for (unsigned i = 0; i < *size && i < sizeof peerAddress; ++i)
    static_cast<uint8_t*>(address)[i] = peerAddress[i];
  *size = sizeof peerAddress;
  return 0;
}

long acceptConnection(const SystemCall& call) {
  giveAddress(call.pointer<void>(1), call.pointer<socklen_t>(2));
  return openConnection(call.number == SYS_accept4 ? call.arguments[3] & keptFlags : 0);
}

long receive(long socket, const iovec* parts, uint64_t count, long flags) {
  noteUse(openingOf(socket).source);
  const long received = kernel(SYS_readv, socket, parts, count);
  if (received > 0 && (flags & MSG_PEEK)) kernel(SYS_lseek, socket, -received, SEEK_CUR);
  return received;
}

long totalSize(const iovec* parts, uint64_t count) {
  uint64_t total = 0;
  for (uint64_t i = 0; i < count; ++i) total += parts[i].iov_len;
  return static_cast<long>(total);
}

long transfer(const SystemCall& call) {
  const long* words = call.arguments;
  const iovec whole{call.pointer<void>(1), static_cast<size_t>(words[2])};
  auto* message = call.pointer<msghdr>(1);
  switch (call.number) {
  case SYS_recvfrom:
    giveAddress(call.pointer<void>(4), call.pointer<socklen_t>(5));
    return receive(words[0], &whole, 1, words[3]);
  case SYS_recvmsg:
    giveAddress(message->msg_name, &message->msg_namelen);
    message->msg_controllen = message->msg_flags = 0;
    return receive(words[0], message->msg_iov, message->msg_iovlen, words[2]);
  case SYS_read: return receive(words[0], &whole, 1, 0);
  case SYS_readv: return receive(words[0], call.pointer<iovec>(1), words[2], 0);
  case SYS_sendmsg: return totalSize(message->msg_iov, message->msg_iovlen);
  case SYS_writev: return totalSize(call.pointer<iovec>(1), words[2]);
  default: return words[2];
  }
}

long giveOption(uint8_t* value, const socklen_t* size) {
  if (!value || !size) return -EFAULT;
  for (unsigned i = 0; i < *size; ++i) value[i] = 0;
  return 0;
}

long giveStatus(struct stat* status) {
  *status = {.st_nlink = 1, .st_mode = S_IFSOCK | ACCESSPERMS, .st_blksize = pageSize};
  return 0;
}

} // namespace

std::optional<long> serveSocket(const SystemCall& call) {
  const Opening opening = openingOf(call.arguments[call.number == SYS_epoll_ctl ? 2 : 0]);
  const bool isConnected = opening.kind == Opening::Connection;
  if (!isConnected && opening.kind != Opening::Socket) return std::nullopt;
  if (inspectsDescriptor(call) && call.number != SYS_statx)
    return giveStatus(call.pointer<struct stat>(call.number == SYS_fstat ? 1 : 2));
  // clang-format off
  switch (call.number) {
  case SYS_connect: return isConnected ? 0 : connectSocket(static_cast<int>(call.arguments[0]));
  case SYS_accept: case SYS_accept4: return isConnected ? -EINVAL : acceptConnection(call);
  case SYS_bind: case SYS_listen: case SYS_setsockopt: case SYS_shutdown: return 0;
  case SYS_getsockopt: return giveOption(call.pointer<uint8_t>(3), call.pointer<socklen_t>(4));
  case SYS_getsockname: case SYS_getpeername:
    return giveAddress(call.pointer<void>(1), call.pointer<socklen_t>(2));
  case SYS_read: case SYS_readv: case SYS_recvfrom: case SYS_recvmsg:
  case SYS_write: case SYS_writev: case SYS_sendto: case SYS_sendmsg:
    return isConnected ? transfer(call) : -ENOTCONN;
  case SYS_lseek: case SYS_pread64: case SYS_preadv: case SYS_pwrite64: case SYS_pwritev:
    return -ESPIPE;
  case SYS_ftruncate: return -EINVAL;
  case SYS_sendfile: return refuse("sendfile", EINVAL);
  case SYS_epoll_ctl: return refuse("epoll_ctl", EPERM);
  case SYS_ioctl: if (static_cast<unsigned>(call.arguments[1]) == FIONBIO) return 0; break;
  default: break;
  }
  // clang-format on
  return std::nullopt;
}

/// The C library's own sockets, such as the resolver's, do not come here and stay refused.
BREAKPATH_EXPORT int socket(int, int type, int) noexcept {
  const int flags = type & keptFlags;
  const long descriptor = isDebugged() && findConnection(0) < 0 ? refuse("socket", EACCES)
                          : (type & ~keptFlags) == SOCK_STREAM  ? openEmpty(Opening::Socket, flags)
                                                                : openConnection(flags);
  if (descriptor >= 0) return static_cast<int>(descriptor);
  errno = static_cast<int>(-descriptor);
  return -1;
}

} // namespace breakpath::runtime
