#include "tests/debugger/code_map_tracer.h"

#include "support/files.h"

#include <algorithm>
#include <csignal>
#include <fcntl.h>
#include <set>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

namespace breakpath::debugger::testing {

namespace {

bool hasNode(const ir::Function& function, const ir::Statement& statement, ir::Op op,
             uint32_t index) {
  return std::any_of(
      function.nodes.begin() + statement.begin, function.nodes.begin() + statement.end,
      [&](const ir::Node& node) { return node.op == op && node.hasOperandsOf({.name = index}); });
}

pid_t launch(const std::filesystem::path& binary, const std::filesystem::path& output) {
  const pid_t child = fork();
  if (child == 0) {
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(creat(output.c_str(), S_IRWXU), STDOUT_FILENO);
    ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
    execl(binary.c_str(), binary.c_str(), nullptr);
    _exit(EXIT_FAILURE);
  }
  waitpid(child, nullptr, 0);
  ptrace(PTRACE_SETOPTIONS, child, nullptr, PTRACE_O_EXITKILL);
  return child;
}

uint64_t biasOf(pid_t child) {
  constexpr uint64_t highestFixedAddress = 0xffffffff;
  const uint64_t lowest =
      std::stoull(readFile("/proc/" + std::to_string(child) + "/maps"), nullptr, 16);
  return lowest > highestFixedAddress ? lowest : 0;
}

class Tracer {
public:
  Tracer(const Sources& sources, const std::filesystem::path& binary)
      : program_(sources.program), child_(launch(binary, scratch_ / "output")),
        map_(sources, {{binary, biasOf(child_)}}, nullptr) {
    for (ir::GlobalId id{}; id < program_.globals.size(); ++id)
      if (program_.globals[id].name == "ticks") ticks_ = id;
    for (ir::FunctionId id{}; id < program_.functions.size(); ++id)
      if (const FunctionCode* code = map_.codeOf(id)) planTraps(program_.functions[id], *code);
    for (auto& [address, trap] : traps_) trap.byte = exchangeByte(address, breakpoint);
  }

  Trace run(uint64_t mostStops) {
    while (resume(PTRACE_CONT) && !trace_.wasCutShort) {
      const Address pc{--registers_.rip};
      const Trap& trap = traps_.at(pc);
      inspect(pc, trap);
      ptrace(PTRACE_SETREGS, child_, nullptr, &registers_);
      exchangeByte(pc, trap.byte);
      // A repeated string instruction takes one step for each round.
      bool isAlive = resume(PTRACE_SINGLESTEP);
      while (isAlive && registers_.rip == pc.value) isAlive = resume(PTRACE_SINGLESTEP);
      if (!isAlive) break;
      exchangeByte(pc, breakpoint);
      if (trap.call) checkCallee(*trap.call, pc);
      lastTrap_ = pc;
      trace_.wasCutShort = ++trace_.stops >= mostStops;
    }
    if (WIFSTOPPED(status_)) {
      kill(child_, SIGKILL);
      waitpid(child_, nullptr, 0);
    }
    trace_.status = trace_.wasCutShort ? 0 : status_;
    trace_.output = readFile(scratch_ / "output");
    return trace_;
  }

private:
  static constexpr uint8_t breakpoint = 0xcc;

  struct Trap {
    uint8_t byte = 0;
    ir::StatementId statement = ir::none;
    const ir::Call* call = nullptr;
    /// Within an anchor's room, the instruction before this one.
    std::optional<Address> follows;
  };

  struct Frame {
    uint64_t stackPointer = 0;
    ir::StatementId last = ir::none;
  };

  uint64_t word(Address address) const {
    return ptrace(PTRACE_PEEKDATA, child_, address.value, nullptr);
  }

  uint8_t exchangeByte(Address address, uint8_t byte) const {
    const uint64_t old = word(address);
    ptrace(PTRACE_POKEDATA, child_, address.value, (old & ~uint64_t{0xff}) | byte);
    return old;
  }

  bool resume(__ptrace_request how) {
    ptrace(how, child_, nullptr, nullptr);
    waitpid(child_, &status_, 0);
    ptrace(PTRACE_GETREGS, child_, nullptr, &registers_);
    return WIFSTOPPED(status_) && WSTOPSIG(status_) == SIGTRAP;
  }

  void planTraps(const ir::Function& function, const FunctionCode& code) {
    for (uint32_t index = 0; index < code.statements.size(); ++index) {
      const auto& anchor = code.statements[index].anchor;
      if (!anchor) continue;
      traps_[anchor->address].statement = function.firstStatement + int(index);
      // Counting inside the process replaces the instructions that cover five bytes.
      std::vector<uint8_t> bytes(std::min(anchor->room, 20U));
      for (size_t at = 0; at < bytes.size(); ++at) bytes[at] = word(anchor->address + at);
      for (const Instruction& instruction : decoder_.decode(bytes, anchor->address))
        if (instruction.end() - anchor->address < std::min(anchor->room, 5U))
          traps_[instruction.end()].follows = instruction.address;
    }
    for (size_t index = 0; index < code.calls.size(); ++index)
      if (code.calls[index])
        traps_[code.calls[index]->anchor.address].call = &function.calls[index];
  }

  void fault(Address pc, const std::string& what) {
    const ir::Position at = program_.statements[*map_.statementContaining(pc)].place.begin;
    const std::string line =
        std::to_string(at.line) + ":" + std::to_string(at.column) + " " + what + "\n";
    if (trace_.faults.find(line) == std::string::npos) trace_.faults += line;
  }

  bool isAnchored(ir::StatementId id) {
    const ir::FunctionId function = program_.statements[id].function;
    return map_.codeOf(function)
        ->statements[id - program_.functions[function].firstStatement]
        .anchor.has_value();
  }

  /// `from`, what may follow it with no anchor between, and the anchored statements behind those.
  const std::set<ir::StatementId>& reachable(ir::StatementId from) {
    const auto [entry, isNew] = reachable_.try_emplace(from);
    for (std::vector<ir::StatementId> pending(isNew, from); !pending.empty();) {
      const ir::Statement& statement = program_.statements[pending.back()];
      pending.pop_back();
      for (const ir::StatementId next : statement.successors)
        if (entry->second.insert(next).second && !isAnchored(next)) pending.push_back(next);
    }
    return entry->second;
  }

  void inspect(Address pc, const Trap& trap) {
    if (trap.follows && *trap.follows != lastTrap_) fault(pc, "is entered within its room");
    if (trap.statement != ir::none) visit(pc, trap.statement);
    if (!trap.call) return;
    while (frames_.back().stackPointer < registers_.rsp) frames_.pop_back();
    const ir::Function& function = program_.functions[*map_.functionContaining(pc)];
    ir::StatementId maker = function.firstStatement;
    while (program_.statements[maker].end <= trap.call->node) ++maker;
    const ir::StatementId last = frames_.back().last;
    if (isAnchored(maker) ? maker != last : !reachable(last).contains(maker))
      fault(pc, "calls out of turn");
  }

  void checkCallee(const ir::Call& call, Address pc) {
    if (call.callee == ir::none || !map_.codeOf(call.callee)) return;
    if (map_.codeOf(call.callee)->range.begin.value != registers_.rip)
      fault(pc, "calls another function");
  }

  void visit(Address pc, ir::StatementId id) {
    const ir::Statement& statement = program_.statements[id];
    const ir::Function& function = program_.functions[statement.function];
    const bool isEntry = id == function.firstStatement;
    while (!frames_.empty() && frames_.back().stackPointer < registers_.rsp + isEntry)
      frames_.pop_back();
    if (isEntry)
      frames_.push_back({registers_.rsp});
    else if (!reachable(frames_.back().last).contains(id))
      fault(pc, "runs out of turn");
    frames_.back().last = id;

    if (ticks_ != ir::none) {
      if (word(map_.global(ticks_)->begin) != trace_.ticks) fault(pc, "sees a wrong count");
      trace_.ticks = word(map_.global(ticks_)->begin) +
                     hasNode(function, statement, ir::Op::GlobalAddress, ticks_);
    }
    if (!isEntry && id + 1 != function.endStatement && !keepsAddressesInRegisters(function))
      for (auto* scratch : {&registers_.rax, &registers_.rcx, &registers_.rdx, &registers_.rsi,
                            &registers_.rdi, &registers_.r8, &registers_.r9})
        *scratch = 0x5a5a5a5a5a5a5a5a;
  }

  /// Those of variable-length arrays and of a returned struct, which no patch changes.
  static bool keepsAddressesInRegisters(const ir::Function& function) {
    return function.result.aggregateSize != 0 ||
           std::ranges::any_of(function.locals, &ir::Local::isVariableLength);
  }

  const ir::Program& program_;
  TemporaryFolder scratch_;
  pid_t child_;
  CodeMap map_;
  Decoder decoder_;
  ir::GlobalId ticks_ = ir::none;
  std::map<Address, Trap> traps_;
  std::map<ir::StatementId, std::set<ir::StatementId>> reachable_;
  std::vector<Frame> frames_;
  Address lastTrap_;
  user_regs_struct registers_{};
  int status_ = 0;
  Trace trace_;
};

} // namespace

Trace traceAnchors(const Sources& sources, const std::filesystem::path& binary,
                   uint64_t mostStops) {
  return Tracer(sources, binary).run(mostStops);
}

} // namespace breakpath::debugger::testing
