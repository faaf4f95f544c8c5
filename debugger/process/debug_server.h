// One lldb-server, which does LLDB's tracing. It is started here and not by LLDB, so that it loads
// while LLDB itself starts.
#pragma once

#include "support/descriptor.h"

namespace breakpath::debugger {

/// That of LLDB 19, unless LLDB_DEBUGSERVER_PATH names another.
std::string debugServerPath();

class DebugServer {
public:
  /// Throws UserError if it cannot be started.
  DebugServer();
  /// Ends it.
  ~DebugServer();

  /// For LLDB to connect to.
  std::string url() const;
  int pid() const { return pid_; }
  void kill() const;

private:
  Descriptor socket_;
  int pid_ = 0;
};

} // namespace breakpath::debugger
