// Seeing a bug happen in the real process before it is shown to anyone.
//
// The process starts from before it took any input, with nothing patched, and runs to the very
// visit of the faulty statement.
#include "interp/native/binding.h"
#include "interp/native/native_end.h"
#include "interp/native/process_bridge.h"
#include "interp/native/reconcile.h"
#include "interp/native/synchronize.h"
#include "interp/semantics/values/objects.h"

#include <algorithm>
#include <csignal>

namespace breakpath::interp {
namespace {

using debugger::Address;
using debugger::AddressRange;
using debugger::Stop;

/// Enough for a macro with a loop of some size in it.
constexpr uint64_t mostOtherAccesses = 5000;

bool arrived(const Stop& stop) {
  if (stop.reason == Stop::Cancelled) throw Ending{Ending::Cancelled};
  return stop.reason == Stop::Arrived;
}

/// What has no address of its own is found through any pointer to it that the process holds.
std::optional<uint64_t> findStart(NativeContext& path, ObjectId object) {
  const bool hasCopies = object.kind() == ObjectId::Literal;
  if (const auto known = knownAddress(path, object); known && !hasCopies) return known;
  for (const Shadow& shadow : path.state.memory.shadows(0, literalStart))
    if (shadow.isWholePointer() && shadow.value.object == object)
      if (const auto actual = path.read(shadow.address))
        return *actual - path.evaluate(shadow.value);
  return knownAddress(path, object);
}

std::vector<debugger::Instruction> instructionsIn(NativeContext& path,
                                                  const std::vector<AddressRange>& code) {
  std::vector<debugger::Instruction> instructions;
  const debugger::Decoder decoder;
  for (const AddressRange& range : code) {
    std::vector<uint8_t> bytes(range.size());
    path.process.read(range.begin, bytes);
    std::ranges::copy(decoder.decode(bytes, range.begin), std::back_inserter(instructions));
  }
  return instructions;
}

std::vector<Address> callsIn(NativeContext& path, const std::vector<AddressRange>& code) {
  std::vector<Address> calls;
  for (const debugger::Instruction& instruction : instructionsIn(path, code))
    if (instruction.flow == debugger::Instruction::Call) calls.push_back(instruction.address);
  return calls;
}

/// A compiler may copy a struct by a call of `memcpy`, whose arguments then tell.
bool isPassedToCall(NativeContext& path, const std::vector<AddressRange>& code, AddressRange data) {
  debugger::Process& process = path.process;
  const std::vector<Address> calls = callsIn(path, code);
  const bool mayRepeat = path.frame().function().isInterpretedOnly;
  for (size_t left = mayRepeat && !calls.empty() ? mostOtherAccesses : calls.size();
       left > 0 && arrived(process.runToAny(calls)); --left) {
    const debugger::Registers& registers = process.registers();
    for (const debugger::Gpr pointer : {debugger::Gpr::Rdi, debugger::Gpr::Rsi}) {
      const Address start{registers[pointer]};
      if (AddressRange{start, start + registers[debugger::Gpr::Rdx]}.overlaps(data)) return true;
      if (path.program.hasCpp && start == data.begin) return true;
    }
  }
  return false;
}

/// The code of the innermost function, which is C++'s library or the compiler's work. Nothing if
/// the process does that inside libstdc++, or in a copy that cannot be told.
std::optional<AddressRange> libraryCode(NativeContext& path) {
  for (auto frame = path.state.frames.rbegin(); !(*frame)->routine->code; ++frame)
    if (!path.code.ownCopyOf((*frame)->routine->id)) return std::nullopt;
  return path.code.ownCopyOf(path.frame().routine->id);
}

bool reachStatement(NativeContext& path) {
  const bool isThere =
      arrived(reachPoint(path, innermostPoint(path), Start::Pristine)) && bindFrames(path);
  path.replayer.depart();
  return isThere;
}

/// To the return of the last call that the statement has made, if it has made one.
bool reachLastReturn(NativeContext& path) {
  const Frame& frame = frameWithCode(path);
  debugger::Process& process = path.process;
  for (ir::NodeId after = frame.pc; after > path.program.statements[frame.statement].begin;
       after = after - 1) {
    const ir::Node& node = frame.function().nodes[after - 1];
    if (node.op != ir::Op::Call) continue;
    const auto& call = frame.routine->code->calls[node.call];
    const uint64_t visits =
        path.state.replayLog.visits[frame.routine->firstCallCounter + node.call];
    const Segment& segment = *path.state.replayLog.segment;
    const bool segmentEndsInCall =
        segment.number != frame.lastAnchor.segment && segment.event != Event::Return;
    if (!call || (visits == 0 && !segmentEndsInCall)) continue;
    const bool isAtCall = arrived(reachCall(path, *call, visits, Start::Pristine));
    path.replayer.depart();
    return isAtCall && arrived(process.runTo({call->returnAddress}, 1)) && bindFrames(path);
  }
  return false;
}

/// Whether the interpreter has changed memory since the start of the statement, where the process
/// stops.
bool mayBeAhead(NativeContext& path) {
  const Frame& frame = frameWithCode(path);
  const auto nodes = frame.function().nodes.begin();
  return &frame != &path.frame() ||
         std::any_of(nodes + path.program.statements[frame.statement].begin, nodes + frame.pc,
                     [&](const ir::Node& node) {
                       return node.op == ir::Op::Store || node.op == ir::Op::StoreLocal ||
                              (node.op == ir::Op::Call && !frame.routine->code->calls[node.call]);
                     });
}

/// Whether the process comes to the statement with the predicted memory, and so with the predicted
/// operands.
bool agreesWithProcess(NativeContext& path) {
  return (reachLastReturn(path) || reachStatement(path)) &&
         (!reconcile(path, After::Synchronizing) || mayBeAhead(path));
}

/// GCC calls `puts` for `printf`, and the like, with the arguments in another order.
bool isPassedToStandIn(NativeContext& path, const std::vector<AddressRange>& code,
                       AddressRange object) {
  using debugger::Gpr;
  debugger::Process& process = path.process;
  const std::vector<Address> calls = callsIn(path, code);
  for (size_t left = calls.size(); left > 0 && arrived(process.runToAny(calls)); --left)
    for (const Gpr argument : {Gpr::Rdi, Gpr::Rsi, Gpr::Rdx, Gpr::Rcx})
      if (object.contains({process.registers()[argument]})) return true;
  return false;
}

bool hasDivisionInstruction(NativeContext& path, const std::vector<AddressRange>& code) {
  return std::ranges::any_of(instructionsIn(path, code), &debugger::Instruction::divides);
}

/// The witness has one input, so there is nothing to decide about the sizes of its stack blocks.
void settleStackBlocks(NativeContext& path) {
  for (Block& block : path.state.objects.edit().blocks) block.size = {path.evaluate(block.size)};
}

/// Most overflows do not crash. This checks that an instruction of the statement touches those
/// bytes or, at a library call, that the real arguments and memory are the predicted ones.
bool confirmTouch(NativeContext& witness, const Value& pointer, uint64_t size) {
  debugger::Process& process = witness.process;
  settleStackBlocks(witness);
  const Frame& frame = frameWithCode(witness);
  const debugger::FunctionCode& code = *frame.routine->code;
  if (&frame == &witness.frame() && frame.node().op == ir::Op::Call &&
      code.calls[frame.node().call]) {
    const bool isThere =
        arrived(reachCall(witness, *code.calls[frame.node().call], Start::Pristine));
    witness.replayer.depart();
    return isThere && bindFrames(witness) && !reconcileArguments(witness) &&
           !reconcile(witness, After::Synchronizing);
  }

  std::vector<AddressRange> ranges =
      code.statements[frame.statement - frame.function().firstStatement].ranges;
  const bool isInLibrary = &frame != &witness.frame() && (witness.frame().function().isCpp ||
                                                          witness.frame().function().isLibrary);
  if (isInLibrary) {
    const std::optional<AddressRange> copy = libraryCode(witness);
    if (!copy) return reachStatement(witness);
    ranges = {*copy};
  } else if (frame.function().isCpp &&
             (witness.program.statements[frame.statement].isImplicit || ranges.empty())) {
    ranges = {code.range};
  }
  if (pointer.object.kind() == ObjectId::Block && isProvisional(witness, pointer.object))
    witness.inspectProcess(pointer.object);
  if (!reachStatement(witness)) return false;
  AddressRange data;
  const std::optional<uint64_t> start = findStart(witness, pointer.object);
  if (start) {
    data.begin = {*start + witness.evaluate(pointer)};
    data.end = data.begin + std::min<uint64_t>(size, 1 << 20);
  } else if (!extentOf(witness, pointer.object).isAlive && pointer.object.number() > frame.serial) {
    // A frame that has ended lay below this one.
    data = {{process.registers().sp().value - (1 << 20)}, process.registers().sp()};
  } else if (isOnStack(witness.state, pointer.object) && agreesWithProcess(witness)) {
    // No pointer to it outlives the statement, or newer frames lie in its place. So all that can be
    // seen is what decides the offset.
    return true;
  } else {
    return false;
  }
  if (arrived(process.runUntilAccess(ranges, data, mostOtherAccesses))) return true;
  if (reachStatement(witness) && isPassedToCall(witness, ranges, data)) return true;
  return start && frame.node().op == ir::Op::Call && agreesWithProcess(witness) &&
         isPassedToStandIn(witness, ranges, {{*start}, data.end});
}

bool isTerminating(NativeContext& path) {
  constexpr size_t framesOfAbort = 12;
  return std::ranges::any_of(
      path.process.backtrace(framesOfAbort), [&](const debugger::NativeFrame& frame) {
        return path.code.symbolAt(path.codeOf(frame)).find("terminate") != std::string::npos;
      });
}

/// Checks that the process dies in the current statement.
bool confirmDeath(NativeContext& witness) {
  if (!arrived(reachPoint(witness, innermostPoint(witness), Start::Pristine))) return false;
  witness.replayer.depart();
  const Stop stop = witness.process.runToAny({});
  if (arrived(stop) || !isDeath(stop)) return false;
  // A stack that a block has overflowed may be touched only later, and cannot be unwound then.
  const Frame& frame = frameWithCode(witness);
  if (frame.node().op == ir::Op::Allocate) return true;
  const ir::Place& expected = witness.program.statements[frame.statement].place;
  const std::vector<NativeCall> stack = nativeCallStack(witness);
  // A call through a wild pointer leaves no frame to tell where it came from.
  const bool isWildCall =
      frame.node().op == ir::Op::Call && stop.faultAddress == witness.process.registers().pc();
  // Destructors run at a brace, and `std::terminate` perhaps only after some of them.
  if (frame.function().isCpp &&
      ((stop.code == SIGABRT && isTerminating(witness)) ||
       (!stack.empty() && stack[0].function == &frame.function() &&
        (witness.program.statements[frame.statement].isImplicit || &frame != &witness.frame()))))
    return true;
  return isWildCall || (!stack.empty() && stack[0].place.file == expected.file &&
                        stack[0].place.begin.line <= expected.end.line &&
                        stack[0].place.end.line >= expected.begin.line);
}

/// For a bug that leaves no trace: the process comes to the statement with the predicted memory.
bool confirmOperands(NativeContext& witness) {
  settleStackBlocks(witness);
  return agreesWithProcess(witness);
}

/// As confirmDeath(), except that a compiler may do without dividing, as GCC does for `1 / x` and
/// `x / -1`. Then this checks that the process comes to the statement with the predicted memory.
bool confirmDivision(NativeContext& witness) {
  if (confirmDeath(witness)) return true;
  const Frame& frame = frameWithCode(witness);
  return confirmOperands(witness) &&
         !hasDivisionInstruction(
             witness,
             frame.routine->code->statements[frame.statement - frame.function().firstStatement]
                 .ranges);
}

/// Checks that the process exits with this block of its heap not freed.
bool confirmStillAllocated(NativeContext& witness, uint64_t block) {
  const Stop stop = runFromPristine(witness);
  if (arrived(stop) || stop.reason != Stop::Exited) return false;
  const auto record = witness.read<runtime::HeapBlock>(runtime::programArena.record(block));
  return record && record->generation % 2 == 1;
}

/// Checks that the process, having come as far, is still in the current function a while later.
bool confirmEndless(NativeContext& witness) {
  if (!arrived(reachPoint(witness, innermostPoint(witness), Start::Pristine))) return false;
  witness.replayer.depart();
  // The proof is the repeated state. This only shows that the process agrees, over millions of
  // turns.
  const Stop stop = witness.process.runFor(std::chrono::milliseconds(100));
  if (arrived(stop) || stop.reason != Stop::Hung) return false;
  const std::string& function = frameWithCode(witness).function().name;
  const std::vector<NativeCall> stack = nativeCallStack(witness);
  if (!stack.empty())
    return std::ranges::any_of(
        stack, [&](const NativeCall& call) { return call.function->name == function; });
  // No stack leads out of the runtime's handler of system calls, so the loop must come round again.
  const ir::StatementId statement = innermostPoint(witness).statement;
  return statement != ir::none &&
         arrived(
             witness.process.runTo(*witness.image().routineOf(statement).anchorOf(statement), 1));
}

} // namespace

bool ProcessBridge::confirm(ExecutionContext& plain, BugKind kind,
                            const std::optional<Touch>& touch) {
  NativeContext witness = withProcess(plain);
  if (kind == BugKind::Leak) return confirmStillAllocated(witness, touch->pointer.object.number());
  if (touch) return confirmTouch(witness, touch->pointer, touch->size);
  switch (kind) {
  case BugKind::InfiniteLoop: return confirmEndless(witness);
  case BugKind::DivisionByZero:
  case BugKind::DivisionOverflow: return confirmDivision(witness);
  case BugKind::SignedOverflow:
  case BugKind::Shift:
  case BugKind::Precondition:
  case BugKind::UninitializedRead: return confirmOperands(witness);
  default: return confirmDeath(witness);
  }
}

} // namespace breakpath::interp
