#include "interp/semantics/execute.h"

#include "interp/semantics/accesses.h"
#include "interp/semantics/arithmetic.h"
#include "interp/semantics/calls.h"
#include "interp/semantics/control.h"
#include "interp/semantics/frames.h"
#include "interp/semantics/overflow.h"
#include "interp/semantics/pointers.h"
#include "interp/semantics/unset.h"

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

using ir::Op;

Value constantOf(Path& path, const ir::Function& function, const ir::Node& node) {
  if (node.type.bits <= 64) return {truncated(node.immediate, node.type.bits)};
  return Value::of(path.constant(function.wideConstants[node.index], node.type.bits).expr());
}

Value globalAddress(Path& path, ir::GlobalId global) {
  const debugger::AddressRange range = path.engine.global(global);
  // A compiler that has folded a constructor needs no vtable of the bases, and these soon give way.
  if (range.begin.value == 0 && path.engine.program.globals[global].linkName.starts_with("_ZTV"))
    return Value::startOf({ObjectId::Function, 0, 1});
  if (range.begin.value == 0)
    throw NeedsMachine{fmt::format("`{}`, which the binary does not locate",
                                   path.engine.program.globals[global].name)};
  return range.size() == 0 ? Value{range.begin.value} : Value::startOf({ObjectId::Global, global});
}

Value functionAddress(Path& path, ir::FunctionId function) {
  const auto address = path.engine.code.pointerTo(function);
  if (address) return {address->value};
  if (const ir::Function& source = path.engine.program.functions[function];
      source.hasSource() && (source.isCpp || source.isLibrary))
    return Value::startOf({ObjectId::Function, function});
  throw NeedsMachine{
      fmt::format("the address of `{}`", path.engine.program.functions[function].name)};
}

Value loadLocal(Path& path, const Frame& frame, const ir::Node& node) {
  Value value;
  const unsigned size = sizeOf(node.type);
  if (path.state.memory.peek(path.engine.context, frame.localAddresses[node.index], size, value) !=
      Memory::Load::Done)
    value = loadPlain(path, {ObjectId::Local, frame.serial, node.index}, 0, size);
  return value.expr || value.object ? asType(path, value, node.type) : value;
}

[[noreturn]] void leaveToMachine(const Frame& frame, const ir::Node& node) {
  NeedsMachine need{frame.function().names[node.index]};
  ir::forEachOperand(frame.function(), node, [&](ir::Register operand) {
    need.operands.push_back(frame.registers[operand]);
  });
  throw need;
}

/// For a node that gives a result and leaves control alone.
Value evaluate(Path& path, Frame& frame, const ir::Node& node) {
  const Value* registers = frame.registers.data();
  switch (node.op) {
  case Op::Constant: return constantOf(path, frame.function(), node);
  case Op::Copy: return registers[node.a];
  case Op::LocalAddress: return Value::startOf({ObjectId::Local, frame.serial, node.index});
  case Op::GlobalAddress: return globalAddress(path, node.index);
  case Op::LiteralAddress: return Value::startOf({ObjectId::Literal, node.index});
  case Op::FunctionAddress: return functionAddress(path, node.index);
  case Op::LabelAddress: return labelAddress(*frame.routine, node.index);
  case Op::Index: return advance(path, registers[node.a], registers[node.b], node.immediate);
  case Op::Member:
    return node.index == ir::none ? member(path, registers[node.a], node.immediate)
                                  : castToRecord(path, registers[node.a], node.index);
  case Op::Narrow:
    return narrowToMember(path, registers[node.a], node.immediate,
                          frame.function().names[node.index]);
  case Op::PointerDifference:
    return pointerDifference(path, registers[node.a], registers[node.b], node.immediate);
  case Op::LoadLocal: return loadLocal(path, frame, node);
  case Op::Load: return load(path, registers[node.a], node.type);
  case Op::LoadBits: return loadBits(path, registers[node.a], node);
  case Op::Allocate: return allocateOnStack(path, registers[node.a]);
  case Op::VaArg: return nextVariadic(path, registers[node.a]);
  case Op::Convert: return convert(path, registers[node.a], node.from, node.type);
  case Op::Negate:
  case Op::Complement: return operate(path, node, registers[node.a], registers[node.a]);
  default:
    return node.type.kind == ir::Type::Pointer
               ? comparePointers(path, node, registers[node.a], registers[node.b])
               : operate(path, node, registers[node.a], registers[node.b]);
  }
}

Value evaluateWithChecks(Path& path, Frame& frame, const ir::Node& node) {
  checkArithmetic(path, frame);
  const bool isUnset = path.engine.options.checks.uninitializedRead && checkLoadIsSet(path, frame);
  Value result = evaluate(path, frame, node);
  result.isUnset = isUnset;
  return result;
}

void noteDone(Path& path, const Frame& frame, const ir::Node& node) {
  TraceEvent event;
  if (node.result != ir::none) event.value = frame.registers[node.result];
  if (node.op == Op::LoadLocal || node.op == Op::StoreLocal)
    event.address = frame.localAddresses[node.index];
  // Whether the result's offset is just the operand's and so much more.
  if (node.op == Op::Index || node.op == Op::Member)
    event.outcome =
        frame.registers[node.a].object && frame.registers[node.a].window == event.value.window;
  path.note(event);
}

void checkBounds(Path& path) {
  if (path.engine.cancellation.requested()) throw Ending{Ending::Cancelled};
  if (path.state.work >= path.bounds.work) throw Ending{Ending::Suspended};
}

/// A path that no longer forks can still ask one dear question after another.
void checkSolverBound(Path& path) {
  if (path.engine.solver.statistics().bulk > path.bounds.bulk &&
      path.state.depth < path.bounds.depth)
    throw Ending{Ending::Suspended};
}

/// Until the innermost frame changes, or the machine has to run.
void executeFrame(Path& path) {
  constexpr uint64_t nodesBetweenChecks = 1 << 12;
  State& state = path.state;
  Frame& frame = path.frame();
  const ir::Node* nodes = frame.function().nodes.data();
  Value* registers = frame.registers.data();
  const bool hasChecks = path.engine.options.checks.concernNodes();
  while (true) {
    const ir::Node& node = nodes[frame.pc];
    if (state.work % nodesBetweenChecks == 0) checkBounds(path);
    switch (node.op) {
    case Op::Statement:
      if (path.engine.watcher) path.engine.watcher->reaches(path);
      if (!beginStatement(path, frame, node.index)) return;
      break;
    case Op::StoreLocal:
      state.memory.poke(frame.localAddresses[node.index], sizeOf(node.type), registers[node.a]);
      break;
    case Op::Store:
      store(path, registers[node.a], node.type, registers[node.b],
            node.immediate != 0 ? Prediction::Loose : Prediction::Exact);
      break;
    case Op::StoreBits: storeBits(path, registers[node.a], node, registers[node.b]); break;
    case Op::CopyBytes:
      // A compiler need not copy padding.
      copyBytes(path, registers[node.a], registers[node.b], {uint64_t(node.immediate)},
                Prediction::Loose);
      break;
    case Op::ZeroBytes:
      fillBytes(path, registers[node.a], {}, {uint64_t(node.immediate)}, Prediction::Loose);
      break;
    case Op::VaStart: startVariadic(path, registers[node.a]); break;
    case Op::Jump: jump(path, frame, node.index), ++state.work; continue;
    case Op::Branch:
      branch(path, frame, node);
      if (state.workAtLastInputUse == state.work++) checkSolverBound(path);
      continue;
    case Op::Switch: switchOn(path, frame, node), ++state.work; continue;
    case Op::IndirectJump: jumpToLabel(path, frame, registers[node.a]), ++state.work; continue;
    case Op::Call: return call(path);
    case Op::Return: {
      const Value result = node.a == ir::none ? Value{} : registers[node.a];
      if (path.engine.watcher) path.engine.watcher->returns(path, result);
      return returnFromFunction(path, result);
    }
    case Op::Machine: leaveToMachine(frame, node);
    default: {
      const Value result =
          hasChecks ? evaluateWithChecks(path, frame, node) : evaluate(path, frame, node);
      if (node.result != ir::none) registers[node.result] = result;
    }
    }
    if (path.trace && node.op != Op::Statement) noteDone(path, frame, node);
    ++frame.pc;
    ++state.work;
  }
}

} // namespace

void execute(Path& path) {
  const auto& frames = path.state.frames;
  while (!frames.empty() && frames.back()->awaits == Frame::Awaits::Nothing) {
    executeFrame(path);
    ++path.state.work;
    if (path.engine.watcher) path.engine.watcher->calledOrReturned(path);
    // A model may count for many nodes.
    if (path.state.work >= path.bounds.work && !frames.empty() &&
        frames.back()->awaits == Frame::Awaits::Nothing)
      throw Ending{Ending::Suspended};
  }
}

} // namespace breakpath::interp
