#pragma once

#include "support/files.h"

#include <string>
#include <sys/types.h>
#include <vector>

namespace breakpath::solver {

/// Bound to a loopback port that was free.
struct LoopbackSocket {
  LoopbackSocket();
  ~LoopbackSocket();

  int descriptor;
  std::string port;
};

/// A real redis-server on a free loopback port, for the life of this object.
class RedisServer {
public:
  explicit RedisServer(const std::vector<std::string>& arguments = {});
  ~RedisServer() { kill(); }

  /// `login` is what stands before the host, with its `@`.
  std::string address(const std::string& login = "", int database = 0) const;
  /// What redis-cli prints.
  std::string command(std::vector<std::string> words) const;
  void freeze() const;
  void kill();

private:
  bool start(const std::vector<std::string>& arguments);

  TemporaryFolder folder_;
  std::string port_;
  pid_t process_ = 0;
};

} // namespace breakpath::solver
