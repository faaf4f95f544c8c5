// A stop is some twenty messages among the caller, two threads of LLDB's and lldb-server, of which
// only one has work at a time. Waking an idle core for each doubles its cost in a virtual machine.
// So they all run on the core that the caller happens to be on. The program itself is left alone.
#pragma once

#include <vector>

#include <sched.h>

namespace breakpath::debugger {

class SharedCore {
public:
  /// Once LLDB is attached.
  void gather(int server);

  /// Keeps the calling thread where it is, and brings the others there.
  class Visit {
  public:
    explicit Visit(SharedCore& shared);
    ~Visit();
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;

  private:
    cpu_set_t usual_{};
  };

private:
  std::vector<int> others_;
  int core_ = -1;
};

} // namespace breakpath::debugger
