// A stop is some twenty messages among the caller, two threads of LLDB's and lldb-server, so they
// all run on the caller's core. The program itself is left alone.
#pragma once

#include "debugger/launch/core_pin.h"

#include <vector>

namespace breakpath::debugger {

class SharedCore {
public:
  /// Once LLDB is attached.
  void gather(int server);

  /// Brings the others to the caller.
  void follow(const CorePin& caller);

private:
  std::vector<int> others_;
  int core_ = -1;
};

} // namespace breakpath::debugger
