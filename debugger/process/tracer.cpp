#include "debugger/process/tracer.h"

#include "debugger/launch/proc_files.h"
#include "debugger/process/python.h"
#include "support/error.h"

#include <lldb/API/SBBreakpoint.h>
#include <lldb/API/SBCommandInterpreter.h>
#include <lldb/API/SBCommandReturnObject.h>
#include <lldb/API/SBDebugger.h>
#include <lldb/API/SBEvent.h>
#include <lldb/API/SBFrame.h>
#include <lldb/API/SBListener.h>
#include <lldb/API/SBProcess.h>
#include <lldb/API/SBTarget.h>
#include <lldb/API/SBThread.h>
#include <lldb/API/SBUnixSignals.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <csignal>
#include <cstring>
#include <mutex>
#include <utility>

#include <fmt/core.h>
#include <sys/user.h>

namespace breakpath::debugger {
namespace {

/// Each saves time at the start or at a stop, or keeps LLDB from the network and from scripts.
constexpr const char* settings[] = {"settings set symbols.enable-external-lookup false",
                                    "settings set symbols.load-on-demand true",
                                    "settings clear plugin.symbol-locator.debuginfod.server-urls",
                                    "settings set target.preload-symbols false",
                                    "settings set target.load-script-from-symbol-file false",
                                    "settings set target.detach-on-error false",
                                    "settings set plugin.jit-loader.gdb.enable off",
                                    "settings set plugin.process.gdb-remote.packet-timeout 60",
                                    "settings set script-lang none"};

/// How the full names start of commands that would take the process, or the terminal, from us.
constexpr const char* refusedCommands =
    "^(process (a|c|d|h|i|k|l|si)|thread (step|continue|until|jump|return)|"
    "target (create|delete|select|stop-hook)|_regexp-(t?break|jump|attach)|"
    "breakpoint|watchpoint|...-remote|command|script|gui|quit)";

constexpr const char* generalNames[] = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi",
                                        "rbp", "rsp", "r8",  "r9",  "r10", "r11",
                                        "r12", "r13", "r14", "r15", "rip"};

void initializeLldb() {
  static std::once_flag once;
  std::call_once(once, [] {
    // LLDB writes to lldb-server's socket even if that has died.
    std::signal(SIGPIPE, SIG_IGN);
    startBarePython();
    lldb::SBDebugger::Initialize();
  });
}

/// LLDB gives two bits for each x87 register, both set if it is empty.
uint16_t abridgedTags(uint16_t tags) {
  uint16_t abridged = 0;
  for (unsigned i = 0; i < 8; ++i)
    if ((tags >> 2 * i & 3) != 3) abridged |= 1 << i;
  return abridged;
}

Address faultAddressOf(lldb::SBThread& thread) {
  // SBThread::GetSiginfo would build C types first.
  std::array<char, 256> text{};
  thread.GetStopDescription(text.data(), text.size());
  constexpr const char* label = "fault address";
  const char* found = std::strstr(text.data(), label);
  return {found ? std::strtoull(found + std::strlen(label) + 1, nullptr, 16) : 0};
}

} // namespace

struct Tracer::Lldb {
  lldb::SBDebugger debugger = lldb::SBDebugger::Create(/*source_init_files=*/false);
  lldb::SBTarget target;
  lldb::SBProcess process;
  std::map<Address, lldb::break_id_t> breakpoints;

  void command(const char* text) {
    lldb::SBCommandReturnObject result;
    debugger.GetCommandInterpreter().HandleCommand(text, result);
  }
  lldb::SBThread thread() { return process.GetThreadAtIndex(0); }
  lldb::SBFrame frame() { return thread().GetFrameAtIndex(0); }

  /// We decide about every signal but SIGSYS, by which the runtime serves system calls.
  void claimSignals() {
    lldb::SBUnixSignals signals = process.GetUnixSignals();
    for (int signal = 1; signal < NSIG; ++signal) {
      signals.SetShouldStop(signal, signal != SIGSYS);
      signals.SetShouldSuppress(signal, signal != SIGSYS);
      signals.SetShouldNotify(signal, false);
    }
  }

  Halt halt() {
    if (process.GetState() != lldb::eStateStopped) {
      const char* description = process.GetExitDescription();
      return {.detail = description && *description
                            ? std::string("the debugger lost the program: ") + description
                            : "the program was killed"};
    }
    lldb::SBThread stopped = thread();
    if (stopped.GetStopReason() != lldb::eStopReasonSignal) return {Halt::Breakpoint, SIGTRAP};
    const int signal = static_cast<int>(stopped.GetStopReasonDataAtIndex(0));
    const bool touches = signal == SIGSEGV || signal == SIGBUS;
    return {Halt::Signal, signal, touches ? faultAddressOf(stopped) : Address{}};
  }
};

Tracer::Tracer() : server_(std::in_place) {
  initializeLldb();
  lldb_ = std::make_unique<Lldb>();
  lldb_->debugger.SetAsync(false);
  for (const char* setting : settings) lldb_->command(setting);
}

Tracer::~Tracer() {
  release();
  lldb::SBDebugger::Destroy(lldb_->debugger);
}

void Tracer::attach(const std::filesystem::path& program, int pid) {
  if (!server_) server_.emplace();
  lldb::SBError error;
  lldb_->target = lldb_->debugger.CreateTarget(program.c_str(), nullptr, nullptr,
                                               /*add_dependent_modules=*/false, error);
  lldb::SBListener listener = lldb_->debugger.GetListener();
  if (error.Success())
    lldb_->process =
        lldb_->target.ConnectRemote(listener, server_->url().c_str(), "gdb-remote", error);
  // It counts as connected once that event has been taken.
  constexpr uint32_t secondsToConnect = 30;
  for (lldb::SBEvent event; error.Success() && lldb_->process.GetState() != lldb::eStateConnected &&
                            listener.WaitForEvent(secondsToConnect, event);)
    continue;
  lldb::SBListener sameListener;
  if (error.Success()) lldb_->target.AttachToProcessWithID(sameListener, pid, error);
  if (error.Fail() || lldb_->process.GetState() != lldb::eStateStopped)
    throw UserError("LLDB cannot trace " + program.string() + ": " +
                        (error.Fail() ? error.GetCString() : "it did not stop"),
                    "permit ptrace: set kernel.yama.ptrace_scope to 0 or 1 with sysctl, start a "
                    "container with --cap-add=SYS_PTRACE, and run under no other debugger");
  lldb_->claimSignals();
}

void Tracer::release() {
  if (!lldb_->target.IsValid()) return;
  if (lldb_->process.GetState() == lldb::eStateStopped) lldb_->process.Kill();
  // One that has no process would never answer LLDB's last request.
  server_->kill();
  lldb_->debugger.DeleteTarget(lldb_->target);
  lldb_->process.Clear();
  lldb_->target.Clear();
  lldb_->breakpoints.clear();
  server_.reset();
}

Tracer::Halt Tracer::resume(int signal) {
  if (signal != 0) lldb_->process.GetUnixSignals().SetShouldSuppress(signal, false);
  const lldb::SBError error = lldb_->process.Continue();
  if (signal != 0) lldb_->process.GetUnixSignals().SetShouldSuppress(signal, true);
  if (error.Fail() && lldb_->process.GetState() == lldb::eStateStopped)
    return {.detail = std::string("the debugger cannot resume the program: ") + error.GetCString()};
  return lldb_->halt();
}

bool Tracer::addBreakpoint(Address address) {
  lldb::SBBreakpoint breakpoint = lldb_->target.BreakpointCreateByAddress(address.value);
  lldb_->breakpoints[address] = breakpoint.GetID();
  return breakpoint.GetNumResolvedLocations() > 0;
}

void Tracer::removeBreakpoint(Address address) {
  if (const auto entry = lldb_->breakpoints.extract(address))
    lldb_->target.BreakpointDelete(entry.mapped());
}

Address Tracer::pc() { return {lldb_->frame().GetPC()}; }

/// One packet gives all registers, laid out as the kernel's `user`. LLDB's own values for them take
/// ten times as long to make.
ProcessorState Tracer::state() {
  lldb::SBCommandReturnObject result;
  lldb_->debugger.GetCommandInterpreter().HandleCommand(
      fmt::format("process plugin packet send g;thread:{:x};", lldb_->process.GetProcessID())
          .c_str(),
      result);
  user all{};
  std::string bytes;
  llvm::tryGetFromHex(llvm::StringRef(result.GetOutput()).split("response: ").second.trim(), bytes);
  // Without its registers the process is lost, which the next run then says.
  if (bytes.copy(reinterpret_cast<char*>(&all), sizeof all) < offsetof(user, i387.padding))
    server_->kill();
  const user_regs_struct& r = all.regs;
  ProcessorState state{{{r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9, r.r10,
                         r.r11, r.r12, r.r13, r.r14, r.r15, r.rip}},
                       r.eflags,
                       {.control = all.i387.cwd,
                        .status = all.i387.swd,
                        .tags = abridgedTags(all.i387.ftw),
                        .mxcsr = all.i387.mxcsr}};
  if (state.floats.tags != 0)
    std::memcpy(state.floats.x87.data(), all.i387.st_space, sizeof state.floats.x87);
  std::memcpy(state.floats.xmm.data(), all.i387.xmm_space, sizeof state.floats.xmm);
  return state;
}

void Tracer::setPc(Address pc) { lldb_->frame().SetPC(pc.value); }

void Tracer::setRegistersButPc(const Registers& registers) {
  for (size_t i = 0; i < static_cast<size_t>(Gpr::Rip); ++i)
    lldb_->frame()
        .FindRegister(generalNames[i])
        .SetValueFromCString(std::to_string(registers.general[i]).c_str());
}

std::vector<NativeFrame> Tracer::backtrace(Address pc, size_t limit) {
  // Memory is changed behind LLDB's back. Setting pc drops the frames that were unwound so far.
  lldb_->command("settings set target.process.disable-memory-cache true");
  setPc(pc);
  lldb::SBThread thread = lldb_->thread();
  std::vector<NativeFrame> frames;
  for (uint32_t i = 0; frames.size() < limit; ++i) {
    const lldb::SBFrame frame = thread.GetFrameAtIndex(i);
    if (!frame.IsValid()) break;
    if (frame.IsInlined() || frame.IsArtificial()) continue;
    frames.push_back({{frame.GetPC()}, {frame.GetSP()}, {frame.GetFP()}, {frame.GetCFA()}});
  }
  lldb_->command("settings set target.process.disable-memory-cache false");
  return frames;
}

Reply Tracer::ask(const std::string& command) {
  lldb::SBCommandInterpreter interpreter = lldb_->debugger.GetCommandInterpreter();
  lldb::SBCommandReturnObject resolved;
  interpreter.ResolveCommand(command.c_str(), resolved);
  const std::string full = resolved.Succeeded() && resolved.GetOutput() ? resolved.GetOutput() : "";
  const auto starts = [&](std::string_view name) { return full.starts_with(name); };
  // An `expression` with nothing to evaluate would wait for lines of its own.
  if (llvm::Regex(refusedCommands).match(full) ||
      (starts("expression") && (full == "expression" || full.ends_with("--"))))
    return {"breakpath runs the process and keeps its breakpoints, so LLDB may only look", true};

  const int pid = static_cast<int>(lldb_->process.GetProcessID());
  const std::string mappings = readProcFile(pid, "maps");
  const uint32_t stop = lldb_->process.GetStopID(/*include_expression_stops=*/true);
  lldb_->command("settings set target.process.disable-memory-cache true");
  lldb::SBCommandReturnObject result;
  interpreter.HandleCommand(command.c_str(), result);
  lldb_->command("settings set target.process.disable-memory-cache false");
  const auto textOf = [](const char* text) { return std::string(text ? text : ""); };
  const bool mayWrite = starts("expression") || starts("register write") ||
                        starts("memory write") ||
                        (starts("dwim-print") && full.find_first_of("=+-(", 14) != full.npos);
  return {textOf(result.GetOutput()) + textOf(result.GetError()), !result.Succeeded(),
          mayWrite || stop != lldb_->process.GetStopID(true) ||
              mappings != readProcFile(pid, "maps")};
}

} // namespace breakpath::debugger
