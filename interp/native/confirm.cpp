#include "interp/native/confirm.h"

#include "interp/native/binding.h"
#include "interp/native/native_end.h"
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

const Frame& frameWithCode(const ExecutionContext& context) {
  return **std::find_if(context.state.frames.rbegin(), context.state.frames.rend(),
                        [](const Cow<Frame>& frame) { return frame->routine->code != nullptr; });
}

/// What has no address of its own is found through any pointer to it that the process holds.
std::optional<uint64_t> findStart(ExecutionContext& context, ObjectId object) {
  const bool hasCopies = object.kind() == ObjectId::Literal;
  if (const auto known = knownAddress(context, object); known && !hasCopies) return known;
  for (const Shadow& shadow : context.state.memory.shadows(0, literalStart)) {
    uint64_t actual = 0;
    if (shadow.isWholePointer() && shadow.value.object == object &&
        context.engine.process.read({shadow.address}, {reinterpret_cast<uint8_t*>(&actual), 8}))
      return actual - context.evaluate(shadow.value);
  }
  return knownAddress(context, object);
}

std::vector<debugger::Instruction> instructionsIn(ExecutionContext& context,
                                                  const std::vector<AddressRange>& code) {
  std::vector<debugger::Instruction> instructions;
  const debugger::Decoder decoder;
  for (const AddressRange& range : code) {
    std::vector<uint8_t> bytes(range.size());
    context.engine.process.read(range.begin, bytes);
    std::ranges::copy(decoder.decode(bytes, range.begin), std::back_inserter(instructions));
  }
  return instructions;
}

std::vector<Address> callsIn(ExecutionContext& context, const std::vector<AddressRange>& code) {
  std::vector<Address> calls;
  for (const debugger::Instruction& instruction : instructionsIn(context, code))
    if (instruction.flow == debugger::Instruction::Call) calls.push_back(instruction.address);
  return calls;
}

/// A compiler may copy a struct by a call of `memcpy`, whose arguments then tell.
bool isPassedToCall(ExecutionContext& context, const std::vector<AddressRange>& code,
                    AddressRange data) {
  debugger::Process& process = context.engine.process;
  const std::vector<Address> calls = callsIn(context, code);
  const bool mayRepeat = context.frame().function().isInterpretedOnly;
  for (size_t left = mayRepeat && !calls.empty() ? mostOtherAccesses : calls.size();
       left > 0 && arrived(process.runToAny(calls)); --left) {
    const debugger::Registers& registers = process.registers();
    for (const debugger::Gpr pointer : {debugger::Gpr::Rdi, debugger::Gpr::Rsi}) {
      const Address start{registers[pointer]};
      if (AddressRange{start, start + registers[debugger::Gpr::Rdx]}.overlaps(data)) return true;
      if (context.engine.program.hasCpp && start == data.begin) return true;
    }
  }
  return false;
}

/// The code of the innermost function, which is C++'s library or the compiler's work. Nothing if
/// the process does that inside libstdc++, or in a copy that cannot be told.
std::optional<AddressRange> libraryCode(ExecutionContext& context) {
  for (auto frame = context.state.frames.rbegin(); !(*frame)->routine->code; ++frame)
    if (!context.engine.code.ownCopyOf((*frame)->routine->id)) return std::nullopt;
  return context.engine.code.ownCopyOf(context.frame().routine->id);
}

bool reachStatement(ExecutionContext& context) {
  const bool isThere =
      arrived(reachPoint(context, innermostPoint(context), Start::Pristine)) && bindFrames(context);
  context.engine.replayer.depart();
  return isThere;
}

/// To the return of the last call that the statement has made, if it has made one.
bool reachLastReturn(ExecutionContext& context) {
  const Frame& frame = frameWithCode(context);
  debugger::Process& process = context.engine.process;
  for (ir::NodeId at = frame.pc; at-- > context.engine.program.statements[frame.statement].begin;) {
    const ir::Node& node = frame.function().nodes[at];
    if (node.op != ir::Op::Call) continue;
    const auto& call = frame.routine->code->calls[node.index];
    const uint64_t visits =
        context.state.replayLog.visits[frame.routine->firstCallCounter + node.index];
    const Segment& segment = *context.state.replayLog.segment;
    const bool segmentEndsInCall =
        segment.number != frame.lastAnchor.segment && segment.event != Event::Return;
    if (!call || (visits == 0 && !segmentEndsInCall)) continue;
    const bool isAtCall = arrived(reachCall(context, *call, visits, Start::Pristine));
    context.engine.replayer.depart();
    return isAtCall && arrived(process.runTo({call->returnAddress}, 1)) && bindFrames(context);
  }
  return false;
}

/// Whether the process comes to the statement with the predicted memory, and so with the predicted
/// operands.
bool agreesWithProcess(ExecutionContext& context) {
  return (reachLastReturn(context) || reachStatement(context)) &&
         !reconcile(context, After::Synchronizing);
}

/// GCC calls `puts` for `printf`, and the like, with the arguments in another order.
bool isPassedToStandIn(ExecutionContext& context, const std::vector<AddressRange>& code,
                       AddressRange object) {
  using debugger::Gpr;
  debugger::Process& process = context.engine.process;
  const std::vector<Address> calls = callsIn(context, code);
  for (size_t left = calls.size(); left > 0 && arrived(process.runToAny(calls)); --left)
    for (const Gpr argument : {Gpr::Rdi, Gpr::Rsi, Gpr::Rdx, Gpr::Rcx})
      if (object.contains({process.registers()[argument]})) return true;
  return false;
}

bool hasDivisionInstruction(ExecutionContext& context, const std::vector<AddressRange>& code) {
  return std::ranges::any_of(instructionsIn(context, code), &debugger::Instruction::divides);
}

/// The witness has one input, so there is nothing to decide about the sizes of its stack blocks.
void settleStackBlocks(ExecutionContext& context) {
  for (Block& block : context.state.rarities.edit().blocks)
    block.size = {context.evaluate(block.size)};
}

} // namespace

bool confirmTouch(ExecutionContext& witness, const Value& pointer, uint64_t size) {
  debugger::Process& process = witness.engine.process;
  settleStackBlocks(witness);
  const Frame& frame = frameWithCode(witness);
  const debugger::FunctionCode& code = *frame.routine->code;
  if (&frame == &witness.frame() && frame.node().op == ir::Op::Call &&
      code.calls[frame.node().index]) {
    const bool isThere =
        arrived(reachCall(witness, *code.calls[frame.node().index], Start::Pristine));
    witness.engine.replayer.depart();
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
             (witness.engine.program.statements[frame.statement].isImplicit || ranges.empty())) {
    ranges = {code.range};
  }
  if (pointer.object.kind() == ObjectId::Block && isProvisional(witness, pointer.object))
    lookAtProcess(witness, pointer.object);
  if (!reachStatement(witness)) return false;
  AddressRange data;
  const std::optional<uint64_t> start = findStart(witness, pointer.object);
  if (start) {
    data.begin = {*start + witness.evaluate(pointer)};
    data.end = data.begin + std::min<uint64_t>(size, 1 << 20);
  } else if (!extentOf(witness, pointer.object).isAlive) {
    // A frame that has ended lay below this one.
    data = {{process.registers().sp().value - (1 << 20)}, process.registers().sp()};
  } else if (isOnStack(witness.state, pointer.object) &&
             (isInLibrary || frame.function().isCpp || agreesWithProcess(witness))) {
    // No pointer to it outlives the statement, so all that can be seen is what decides the offset.
    return true;
  } else {
    return false;
  }
  if (arrived(process.runUntilAccess(ranges, data, mostOtherAccesses))) return true;
  if (reachStatement(witness) && isPassedToCall(witness, ranges, data)) return true;
  return start && frame.node().op == ir::Op::Call && agreesWithProcess(witness) &&
         isPassedToStandIn(witness, ranges, {{*start}, data.end});
}

bool confirmDivision(ExecutionContext& witness) {
  if (confirmDeath(witness)) return true;
  const Frame& frame = frameWithCode(witness);
  return confirmOperands(witness) &&
         !hasDivisionInstruction(
             witness,
             frame.routine->code->statements[frame.statement - frame.function().firstStatement]
                 .ranges);
}

bool confirmOperands(ExecutionContext& witness) {
  settleStackBlocks(witness);
  return agreesWithProcess(witness);
}

bool confirmStillAllocated(ExecutionContext& witness, uint64_t block) {
  debugger::Process& process = witness.engine.process;
  Stop stop = witness.engine.replayer.resume(witness.state, Start::Pristine);
  witness.engine.replayer.depart();
  if (arrived(stop)) stop = process.runToAny({});
  if (arrived(stop) || stop.reason != Stop::Exited) return false;
  uint64_t generation = 0;
  process.read({runtime::programArena.record(block) + offsetof(runtime::HeapBlock, generation)},
               {reinterpret_cast<uint8_t*>(&generation), sizeof generation});
  return generation % 2 == 1;
}

bool confirmEndless(ExecutionContext& witness) {
  if (!arrived(reachPoint(witness, innermostPoint(witness), Start::Pristine))) return false;
  witness.engine.replayer.depart();
  // The proof is the repeated state. This only shows that the process agrees, over millions of
  // turns.
  const Stop stop = witness.engine.process.runFor(std::chrono::milliseconds(100));
  if (arrived(stop) || stop.reason != Stop::Hung) return false;
  const std::string& function = frameWithCode(witness).function().name;
  return std::ranges::count(nativeCallStack(witness), function, &Finding::Call::function) > 0;
}

bool confirmDeath(ExecutionContext& witness) {
  if (!arrived(reachPoint(witness, innermostPoint(witness), Start::Pristine))) return false;
  witness.engine.replayer.depart();
  const Stop stop = witness.engine.process.runToAny({});
  if (arrived(stop) || !isDeath(stop)) return false;
  // A stack that a block has overflowed may be touched only later, and cannot be unwound then.
  const Frame& frame = frameWithCode(witness);
  if (frame.node().op == ir::Op::Allocate) return true;
  const ir::Place& expected = witness.engine.program.statements[frame.statement].place;
  const std::vector<Finding::Call> stack = nativeCallStack(witness);
  // A call through a wild pointer leaves no frame to tell where it came from.
  const bool isWildCall = frame.node().op == ir::Op::Call &&
                          stop.faultAddress == witness.engine.process.registers().pc();
  // Destructors run at a brace, and `std::terminate` perhaps only after some of them.
  if (frame.function().isCpp &&
      (stop.code == SIGABRT || (!stack.empty() && stack[0].function == frame.function().name)))
    return true;
  return isWildCall || (!stack.empty() && stack[0].place.file == expected.file &&
                        stack[0].place.begin.line <= expected.end.line &&
                        stack[0].place.end.line >= expected.begin.line);
}

} // namespace breakpath::interp
