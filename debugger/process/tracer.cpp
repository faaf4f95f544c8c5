#include "debugger/process/tracer.h"

#include "debugger/launch/proc_files.h"
#include "support/error.h"

#include <lldb/API/SBBreakpoint.h>
#include <lldb/API/SBCommandInterpreter.h>
#include <lldb/API/SBCommandReturnObject.h>
#include <lldb/API/SBDebugger.h>
#include <lldb/API/SBFrame.h>
#include <lldb/API/SBListener.h>
#include <lldb/API/SBProcess.h>
#include <lldb/API/SBTarget.h>
#include <lldb/API/SBThread.h>
#include <lldb/API/SBUnixSignals.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <csignal>
#include <cstring>
#include <mutex>
#include <utility>

#include <unistd.h>

/// LLDB's start has Python import LLDB's whole API, which takes longer than all the rest of a
/// launch. We run no scripts, so this takes the place of the function through which it asks.
extern "C" int PyRun_SimpleStringFlags(const char*, void*) { return 0; }

namespace breakpath::debugger {
namespace {

/// Each saves time at the start or at a stop, or keeps LLDB from the network and from scripts.
constexpr const char* settings[] = {
    "settings set symbols.enable-external-lookup false",
    "settings set symbols.load-on-demand true",
    "settings clear plugin.symbol-locator.debuginfod.server-urls",
    "settings set target.preload-symbols false",
    "settings set target.load-script-from-symbol-file false",
    "settings set target.detach-on-error false",
    "settings set plugin.jit-loader.gdb.enable off",
    "settings set plugin.process.gdb-remote.use-g-packet-for-reading true",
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

/// `setenv` may free the old list while Clang, on another thread, is searching it.
void addToEnvironment(const std::string& entry) {
  // It is called once, and the list must outlast the destructors of statics.
  static auto& list = *new std::vector<char*>;
  for (char** each = environ; each && *each; ++each) list.push_back(*each);
  list.insert(list.end(), {strdup(entry.c_str()), nullptr});
  __atomic_store_n(&environ, list.data(), __ATOMIC_RELEASE);
}

void initializeLldb() {
  constexpr const char* variable = "LLDB_DEBUGSERVER_PATH";
  const char* chosen = std::getenv(variable);
  const std::string server = chosen ? chosen : BREAKPATH_LLVM_ROOT "/bin/lldb-server";
  if (access(server.c_str(), X_OK) != 0)
    throw UserError("cannot find lldb-server at " + server,
                    "install the package lldb-19, or name the file in LLDB_DEBUGSERVER_PATH");
  static std::once_flag once;
  std::call_once(once, [&] {
    if (!chosen) addToEnvironment(std::string(variable) + "=" + server);
    // LLDB writes to lldb-server's socket even if that has died.
    std::signal(SIGPIPE, SIG_IGN);
    lldb::SBDebugger::Initialize();
  });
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
  int server = 0;
  std::map<Address, lldb::break_id_t> breakpoints;

  void command(const char* text) {
    lldb::SBCommandReturnObject result;
    debugger.GetCommandInterpreter().HandleCommand(text, result);
  }
  lldb::SBThread thread() { return process.GetThreadAtIndex(0); }
  lldb::SBFrame frame() { return thread().GetFrameAtIndex(0); }

  template <typename T>
  static T read(lldb::SBFrame& frame, const std::string& name) {
    lldb::SBData data = frame.FindRegister(name.c_str()).GetData();
    lldb::SBError error;
    T value{};
    data.ReadRawData(error, 0, &value, std::min(sizeof value, data.GetByteSize()));
    return value;
  }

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

Tracer::Tracer() {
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
  lldb::SBError error;
  lldb_->target = lldb_->debugger.CreateTarget(program.c_str(), nullptr, nullptr,
                                               /*add_dependent_modules=*/false, error);
  lldb::SBListener debuggersOwn;
  if (error.Success())
    lldb_->process = lldb_->target.AttachToProcessWithID(debuggersOwn, pid, error);
  if (error.Fail() || lldb_->process.GetState() != lldb::eStateStopped)
    throw UserError("LLDB cannot trace " + program.string() + ": " +
                        (error.Fail() ? error.GetCString() : "it did not stop"),
                    "permit ptrace: set kernel.yama.ptrace_scope to 0 or 1 with sysctl, start a "
                    "container with --cap-add=SYS_PTRACE, and run under no other debugger");
  lldb_->claimSignals();
  lldb_->server = static_cast<int>(numberAfter(readProcFile(pid, "status"), "TracerPid:", 10));
}

void Tracer::release() {
  if (lldb_->process.IsValid()) lldb_->process.Kill();
  if (lldb_->target.IsValid()) lldb_->debugger.DeleteTarget(lldb_->target);
  lldb_->process.Clear();
  lldb_->target.Clear();
  lldb_->breakpoints.clear();
  // lldb-server ends by itself, and a thread of LLDB's collects it.
  const int server = std::exchange(lldb_->server, 0);
  for (int patience = 5000; server != 0 && kill(server, 0) == 0 && patience > 0; --patience)
    usleep(200);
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

Registers Tracer::registers() {
  lldb::SBFrame frame = lldb_->frame();
  Registers registers;
  for (size_t i = 0; i < registers.general.size(); ++i)
    registers.general[i] = Lldb::read<uint64_t>(frame, generalNames[i]);
  return registers;
}

uint64_t Tracer::flags() {
  lldb::SBFrame frame = lldb_->frame();
  return Lldb::read<uint64_t>(frame, "rflags");
}

FloatState Tracer::floatState() {
  lldb::SBFrame frame = lldb_->frame();
  FloatState state{.control = Lldb::read<uint16_t>(frame, "fctrl"),
                   .status = Lldb::read<uint16_t>(frame, "fstat"),
                   .mxcsr = Lldb::read<uint32_t>(frame, "mxcsr")};
  // LLDB gives two bits for each register, both set if it is empty.
  const auto tags = Lldb::read<uint16_t>(frame, "ftag");
  for (unsigned i = 0; i < state.x87.size(); ++i)
    if ((tags >> 2 * i & 3) != 3) state.tags |= 1 << i;
  for (unsigned i = 0; state.tags != 0 && i < state.x87.size(); ++i)
    state.x87[i] = Lldb::read<unsigned __int128>(frame, "st" + std::to_string(i));
  for (unsigned i = 0; i < state.xmm.size(); ++i)
    state.xmm[i] = Lldb::read<unsigned __int128>(frame, "xmm" + std::to_string(i));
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

// LLDB starts a Python, which never frees all that it has.
extern "C" const char* __lsan_default_suppressions() { return "leak:libpython"; }
