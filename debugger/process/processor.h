// The program's registers, which need not be the process's yet. After a rewind or a trampoline they
// are kept here, and reach the process when it next runs, for which LLDB writes just one register.
#pragma once

#include "debugger/process/tracer.h"
#include "debugger/runtime/protocol.h"

namespace breakpath::debugger {

class Processor {
public:
  Processor(Tracer& tracer, runtime::Control& control) : tracer_(tracer), control_(control) {}

  /// The process has stopped, and has the true registers.
  void refresh();
  Address pc() const { return state_.registers.pc(); }
  const Registers& registers() { return state().registers; }
  const ProcessorState& state();

  void movePc(Address pc);
  void replace(const ProcessorState& state);
  /// Whether the process will come to pc by way of the runtime, rather than start there.
  bool isReplaced() const { return lag_ == Lag::Everything; }

  /// Readies the process to go on with the program's registers, at `entry`.
  void prepareToRun(Address entry);
  std::vector<NativeFrame> backtrace(size_t limit);

private:
  /// What the process does not have yet.
  enum class Lag : uint8_t { Nothing, Pc, Everything };

  void notePc(Address pc) { state_.registers.general[static_cast<size_t>(Gpr::Rip)] = pc.value; }

  Tracer& tracer_;
  runtime::Control& control_;
  ProcessorState state_;
  /// Otherwise only its pc is.
  bool isStateKnown_ = false;
  Lag lag_ = Lag::Nothing;
};

} // namespace breakpath::debugger
