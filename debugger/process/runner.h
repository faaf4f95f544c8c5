// Runs one attached process to where it is wanted, and says what became of it.
#pragma once

#include "debugger/process/breakpoints.h"
#include "debugger/process/processor.h"
#include "debugger/process/trampoline.h"
#include "debugger/process/watchdog.h"

namespace breakpath::debugger {

class Runner {
public:
  /// What outlives the process.
  struct Context {
    Tracer& tracer;
    runtime::Control& control;
    const Decoder& decoder;
    Watchdog& watchdog;
    const Cancellation& cancellation;
    ProcessStatistics& statistics;
  };

  Runner(const Context& context, const RemoteMemory& memory);

  /// Lets the runtime finish its start. False if the process is lost.
  bool awaitStart();
  /// False if one fails. The registers are then to be replaced.
  bool makeRemoteCalls();
  /// Goes on from `state` as if nothing had happened since.
  void rewindTo(const ProcessorState& state, const std::optional<Stop>& ending);

  // As in Process.
  Stop runTo(Anchor anchor, uint64_t visit);
  Stop runToAny(std::span<const Address> addresses);
  Stop runUntilAccess(std::span<const AddressRange> code, AddressRange data, uint64_t patience);

  Processor& processor() { return processor_; }
  const Breakpoints& breakpoints() const { return breakpoints_; }
  /// The stop from which the program cannot go on, if it has come to one.
  const std::optional<Stop>& ending() const { return ending_; }
  /// Whether nothing but a new process helps.
  bool isSpent() const { return spent_; }

private:
  std::vector<uint8_t> codeAt(Address address) const;
  Stop countVisits(const Trampoline& trampoline, uint64_t visit);
  Stop reach(Address anchor, const Trampoline* counting);
  Stop advance(const Trampoline* counting);
  Stop awaitStop(const Trampoline* trampoline, bool skipsFirstHit);
  /// Nothing if the program is to go on, with `signal` delivered.
  std::optional<Stop> judgeSignal(const Tracer::Halt& halt, int& signal);
  Stop judgeEvent();
  void leave(const Trampoline& trampoline);
  Tracer::Halt resume(int signal = 0);
  bool runInRuntime(runtime::Event expected);

  Context context_;
  const runtime::Description& runtime_;
  const RemoteMemory& memory_;
  Processor processor_;
  Breakpoints breakpoints_;
  std::optional<Stop> ending_;
  bool spent_ = false;
  /// The process has not moved since runUntilAccess arrived.
  bool isAtAccess_ = false;
};

} // namespace breakpath::debugger
