#include "debugger/process/runner.h"

#include "debugger/launch/proc_files.h"
#include "debugger/process/access.h"

#include <csignal>
#include <ctime>

namespace breakpath::debugger {
namespace {

using runtime::Event;

/// About how many breakpoints are lifted and set again in the time of one needless stop.
constexpr size_t breakpointsPerStop = 100;

Stop lost(std::string detail) { return {.reason = Stop::Lost, .detail = std::move(detail)}; }
Stop cannotBreak() { return lost("the debugger cannot set a breakpoint"); }

/// Zero once the process is gone.
std::chrono::nanoseconds processorTimeOf(int pid) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(pid, &clock) == 0) clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

bool endsByDefault(int signal) {
  constexpr uint64_t harmless = signalBit(SIGCHLD) | signalBit(SIGURG) | signalBit(SIGWINCH) |
                                signalBit(SIGCONT) | signalBit(SIGTSTP) | signalBit(SIGTTIN) |
                                signalBit(SIGTTOU);
  return !(harmless & signalBit(signal));
}

} // namespace

Runner::Runner(const Context& context, const RemoteMemory& memory)
    : context_(context), runtime_(context.control.description), memory_(memory),
      processor_(context.tracer, context.control), breakpoints_(context.tracer, memory) {}

bool Runner::awaitStart() {
  context_.control.attached = true;
  return runInRuntime(Event::Started);
}

bool Runner::makeRemoteCalls() {
  context_.tracer.setPc({runtime_.makeRemoteCalls});
  return runInRuntime(Event::RemoteCallsDone) &&
         processor_.registers()[Gpr::Rsi] == context_.control.remoteCallCount;
}

bool Runner::runInRuntime(Event expected) {
  Tracer::Halt halt = resume();
  while (halt.signal == SIGSTOP) halt = resume();
  const Registers& registers = processor_.registers();
  return halt.signal == SIGTRAP && registers.pc().value == runtime_.stopped &&
         registers[Gpr::Rdi] == static_cast<uint64_t>(expected);
}

void Runner::rewindTo(const ProcessorState& state, const std::optional<Stop>& ending) {
  processor_.replace(state);
  ending_ = ending;
  isAtAccess_ = false;
}

Stop Runner::runTo(Anchor anchor, uint64_t visit) {
  if (ending_) return *ending_;
  if (visit > 1 || anchor.address == processor_.pc())
    if (const auto trampoline =
            Trampoline::counting(anchor, codeAt(anchor.address), context_.decoder, runtime_))
      return countVisits(*trampoline, visit);

  if (!breakpoints_.add(anchor.address)) return cannotBreak();
  Stop stop;
  for (; visit > 0 && stop.reason == Stop::Arrived; --visit) stop = reach(anchor.address, nullptr);
  // Left in place, it would most likely be in the next run's way.
  breakpoints_.remove(anchor.address);
  return stop;
}

Stop Runner::countVisits(const Trampoline& trampoline, uint64_t visit) {
  const Address anchor = trampoline.displaced().begin;
  breakpoints_.removeWithin(trampoline.displaced());
  const auto original = memory_.load<std::array<uint8_t, MachineCode::jumpSize>>(anchor);
  MachineCode jump(anchor);
  jump.addJump(trampoline.code().start());
  if (!memory_.store(trampoline.counter(), visit) || !memory_.write(anchor, jump.bytes()))
    return cannotBreak();
  Stop stop = reach(anchor, &trampoline);
  memory_.write(anchor, original);
  return stop;
}

/// The breakpoints of an earlier run will probably be wanted again. They are removed one by one as
/// they get in the way, until that has cost as much as removing them all.
Stop Runner::reach(Address anchor, const Trampoline* counting) {
  for (size_t needlessStops = 1;; ++needlessStops) {
    if (breakpoints_.size() <= needlessStops * breakpointsPerStop)
      breakpoints_.setExactly(std::span(&anchor, counting ? 0 : 1));
    if (const Address pc = processor_.pc(); pc != anchor) breakpoints_.remove(pc);
    Stop stop = advance(counting);
    if (stop.reason != Stop::Arrived || processor_.pc() == anchor) return stop;
  }
}

Stop Runner::runToAny(std::span<const Address> addresses) {
  if (ending_) return *ending_;
  return breakpoints_.setExactly(addresses) ? advance(nullptr) : cannotBreak();
}

Stop Runner::runUntilAccess(std::span<const AddressRange> code, AddressRange data,
                            uint64_t patience) {
  if (ending_) return *ending_;
  std::map<Address, Instruction> accesses;
  std::vector<Address> addresses;
  for (const AddressRange& range : code) {
    std::vector<uint8_t> bytes(range.size());
    if (!breakpoints_.readOriginal(range.begin, bytes)) return cannotBreak();
    for (const Instruction& instruction : context_.decoder.decode(bytes, range.begin)) {
      if (!instruction.reads && !instruction.writes) continue;
      accesses[instruction.address] = instruction;
      addresses.push_back(instruction.address);
    }
  }
  const auto isAboutToTouch = [&] {
    const auto found = accesses.find(processor_.pc());
    return found != accesses.end() &&
           touches(found->second, processor_.registers(), {runtime_.threadPointer}, data);
  };
  for (uint64_t misses = 0; isAtAccess_ || !isAboutToTouch(); ++misses) {
    if (misses > patience) return {Stop::Hung};
    Stop stop = runToAny(addresses);
    if (stop.reason != Stop::Arrived) return stop;
  }
  isAtAccess_ = true;
  return {};
}

/// Enough for the instructions that a jump displaces, or what there is before the mapping ends.
std::vector<uint8_t> Runner::codeAt(Address address) const {
  constexpr size_t longestInstruction = 15;
  std::vector<uint8_t> code(MachineCode::jumpSize - 1 + longestInstruction);
  while (!code.empty() && !breakpoints_.readOriginal(address, code)) code.pop_back();
  return code;
}

/// Runs to the next breakpoint, or until the count is done.
Stop Runner::advance(const Trampoline* counting) {
  if (context_.cancellation.requested()) return {Stop::Cancelled};
  const Address pc = processor_.pc();
  std::optional<Trampoline> past;
  if (breakpoints_.contains(pc))
    past = Trampoline::past(pc, codeAt(pc), context_.decoder, runtime_);
  const Trampoline* trampoline = past ? &*past : counting;
  if (trampoline) memory_.write(trampoline->code().start(), trampoline->code().bytes());

  const bool skipsFirstHit = breakpoints_.contains(pc) && !past && processor_.isReplaced();
  processor_.prepareToRun(trampoline ? trampoline->entryFor(pc) : pc);
  isAtAccess_ = false;
  Stop stop = awaitStop(trampoline, skipsFirstHit);
  if (trampoline && !spent_) leave(*trampoline);
  if (stop.reason != Stop::Arrived && stop.reason != Stop::Hung && stop.reason != Stop::Cancelled)
    ending_ = stop;
  return stop;
}

Stop Runner::awaitStop(const Trampoline* trampoline, bool skipsFirstHit) {
  const Watchdog::Watch watch(context_.watchdog, memory_.pid());
  const AddressRange resumeCode{{runtime_.resume - 2}, {runtime_.resumeEnd}};
  for (int signal = 0;;) {
    const Tracer::Halt halt = resume(std::exchange(signal, 0));
    const Address pc = processor_.pc();
    if (halt.kind == Tracer::Halt::Gone) return lost(halt.detail);
    if (halt.signal == SIGTRAP && pc.value == runtime_.stopped) return judgeEvent();
    if (halt.signal == SIGTRAP && trampoline && pc == trampoline->arrival()) return {};
    if (halt.kind == Tracer::Halt::Breakpoint && breakpoints_.contains(pc)) {
      if (!std::exchange(skipsFirstHit, false)) return {};
    } else if (halt.kind == Tracer::Halt::Breakpoint && breakpoints_.isLifted(pc)) {
      // LLDB has stepped over another breakpoint, and onto this one.
      continue;
    } else if (halt.signal == SIGSTOP) {
      std::optional<Stop> verdict = watch.verdict();
      if (!verdict || resumeCode.contains(pc)) continue;
      // Only a new process gives its memory back.
      spent_ = verdict->reason == Stop::Lost;
      return std::move(*verdict);
    } else if (std::optional<Stop> stop = judgeSignal(halt, signal)) {
      return std::move(*stop);
    }
  }
}

std::optional<Stop> Runner::judgeSignal(const Tracer::Halt& halt, int& signal) {
  const std::string status = readProcFile(memory_.pid(), "status");
  if (numberAfter(status, "SigCgt:", 16) & signalBit(halt.signal)) {
    signal = halt.signal;
    return std::nullopt;
  }
  if (halt.signal == SIGXFSZ) return lost("the program writes too large a file");
  const bool ignored = numberAfter(status, "SigIgn:", 16) & signalBit(halt.signal);
  if (ignored || !endsByDefault(halt.signal)) return std::nullopt;
  return Stop{Stop::Signalled, halt.signal, halt.faultAddress};
}

Stop Runner::judgeEvent() {
  const uint64_t detail = processor_.registers()[Gpr::Rsi];
  switch (static_cast<Event>(processor_.registers()[Gpr::Rdi])) {
  case Event::Exit: return {Stop::Exited, static_cast<int>(detail)};
  case Event::Kill: return {Stop::Signalled, SIGKILL};
  case Event::DoubleFree: return {.reason = Stop::DoubleFree, .faultAddress = {detail}};
  case Event::InvalidFree: return {.reason = Stop::InvalidFree, .faultAddress = {detail}};
  case Event::Fork: return lost("the program forks");
  case Event::Thread: return lost("the program starts a thread");
  case Event::Exec: return lost("the program calls exec");
  default: return lost("the program jumped into the runtime");
  }
}

void Runner::leave(const Trampoline& trampoline) {
  const Address pc = processor_.pc();
  const Trampoline::Position* position = trampoline.positionAt(pc);
  if (!position) return;
  if (pc != trampoline.arrival() && (position->borrowsRcx || position->hasPushed)) {
    ProcessorState state = processor_.state();
    auto& general = state.registers.general;
    if (position->borrowsRcx)
      general[static_cast<size_t>(Gpr::Rcx)] = memory_.load<uint64_t>(trampoline.savedRcx());
    if (position->hasPushed) general[static_cast<size_t>(Gpr::Rsp)] += sizeof(uint64_t);
    processor_.replace(state);
  }
  processor_.movePc(position->inProgram);
}

Tracer::Halt Runner::resume(int signal) {
  breakpoints_.prepareToLeave(processor_.pc());
  const std::chrono::nanoseconds before = processorTimeOf(memory_.pid());
  Tracer::Halt halt = context_.tracer.resume(signal);
  context_.statistics.nativeTime += std::max(processorTimeOf(memory_.pid()), before) - before;
  ++context_.statistics.stops;
  if (halt.kind == Tracer::Halt::Gone)
    spent_ = true;
  else
    processor_.refresh();
  return halt;
}

} // namespace breakpath::debugger
