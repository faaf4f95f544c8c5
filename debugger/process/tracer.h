// One LLDB debugger, attached to one process at a time. The only user of LLDB's headers.
#pragma once

#include "debugger/process/debug_server.h"
#include "debugger/process/process.h"

namespace breakpath::debugger {

/// As `fxsave` stores it.
struct FloatState {
  uint16_t control = 0;
  uint16_t status = 0;
  /// One bit for each x87 register that is in use.
  uint16_t tags = 0;
  std::array<uint8_t, 18> lastInstruction{};
  uint32_t mxcsr = 0;
  uint32_t mxcsrMask = 0;
  std::array<unsigned __int128, 8> x87{};
  std::array<unsigned __int128, 16> xmm{};
};

struct ProcessorState {
  Registers registers;
  uint64_t flags = 0;
  FloatState floats;
};

class Tracer {
public:
  struct Halt {
    enum Kind : uint8_t { Breakpoint, Signal, Gone };
    Kind kind = Gone;
    int signal = 0;
    Address faultAddress;
    /// Why it is gone.
    std::string detail;
  };

  /// Throws UserError if lldb-server is missing.
  Tracer();
  ~Tracer();

  /// Throws UserError if that is not permitted.
  void attach(const std::filesystem::path& program, int pid);
  int serverPid() const { return server_->pid(); }
  /// Kills the process, if there is one, and forgets its breakpoints.
  void release();

  /// The signal of the last halt reaches the program only if it is named. A breakpoint at pc is
  /// stepped over.
  Halt resume(int signal = 0);

  bool addBreakpoint(Address address);
  void removeBreakpoint(Address address);

  /// Comes with the stop, whereas the others are fetched.
  Address pc();
  ProcessorState state();
  void setPc(Address pc);
  void setRegistersButPc(const Registers& registers);
  std::vector<NativeFrame> backtrace(Address pc, size_t limit);
  Reply ask(const std::string& command);

private:
  struct Lldb;
  /// One for each process.
  std::optional<DebugServer> server_;
  std::unique_ptr<Lldb> lldb_;
};

} // namespace breakpath::debugger
