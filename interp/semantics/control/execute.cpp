#include "interp/semantics/control/execute.h"

#include "interp/semantics/control/calls.h"
#include "interp/semantics/control/control.h"
#include "interp/semantics/control/frames.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/memory/unset.h"
#include "interp/semantics/values/arithmetic.h"
#include "interp/semantics/values/overflow.h"
#include "interp/semantics/values/pointers.h"

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

using ir::Op;

Value constantOf(ExecutionContext& context, const ir::Function& function, const ir::Node& node) {
  if (node.type.bits <= 64) return {truncated(node.immediate, node.type.bits)};
  return Value::of(context.constant(function.wideConstants[node.index], node.type.bits).expr());
}

Value globalAddress(ExecutionContext& context, ir::GlobalId global) {
  const debugger::AddressRange range = context.engine.global(global);
  // A compiler that has folded a constructor needs no vtable of the bases, and these soon give way.
  if (range.begin.value == 0 && context.engine.program.globals[global].linkName.starts_with("_ZTV"))
    return Value::startOf({ObjectId::Function, 0, 1});
  if (range.begin.value == 0)
    throw NeedsNativeRun{fmt::format("`{}`, which the binary does not locate",
                                     context.engine.program.globals[global].name)};
  return range.size() == 0 ? Value{range.begin.value} : Value::startOf({ObjectId::Global, global});
}

Value functionAddress(ExecutionContext& context, ir::FunctionId function) {
  const auto address = context.engine.code.pointerTo(function);
  if (address) return {address->value};
  if (const ir::Function& source = context.engine.program.functions[function];
      source.hasSource() && (source.isCpp || source.isLibrary))
    return Value::startOf({ObjectId::Function, function});
  throw NeedsNativeRun{
      fmt::format("the address of `{}`", context.engine.program.functions[function].name)};
}

Value loadLocal(ExecutionContext& context, const Frame& frame, const ir::Node& node) {
  Value value;
  const unsigned size = sizeOf(node.type);
  if (context.state.memory.peek(context.engine.terms, frame.localAddresses[node.index], size,
                                value) != Memory::Load::Done)
    value = loadPlain(context, {ObjectId::Local, frame.serial, node.index}, 0, size);
  return value.expr || value.object ? asType(context, value, node.type) : value;
}

[[noreturn]] void requireNativeRun(const Frame& frame, const ir::Node& node) {
  NeedsNativeRun need{frame.function().names[node.index]};
  ir::forEachOperand(frame.function(), node, [&](ir::Register operand) {
    need.operands.push_back(frame.registers[operand]);
  });
  throw need;
}

/// For a node that gives a result and leaves control alone.
Value evaluate(ExecutionContext& context, Frame& frame, const ir::Node& node) {
  const Value* registers = frame.registers.data();
  switch (node.op) {
  case Op::Constant: return constantOf(context, frame.function(), node);
  case Op::Copy: return registers[node.a];
  case Op::LocalAddress: return Value::startOf({ObjectId::Local, frame.serial, node.index});
  case Op::GlobalAddress: return globalAddress(context, node.index);
  case Op::LiteralAddress: return Value::startOf({ObjectId::Literal, node.index});
  case Op::FunctionAddress: return functionAddress(context, node.index);
  case Op::LabelAddress: return labelAddress(*frame.routine, node.index);
  case Op::Index: return advance(context, registers[node.a], registers[node.b], node.immediate);
  case Op::Member:
    return node.index == ir::none ? member(context, registers[node.a], node.immediate)
                                  : castToRecord(context, registers[node.a], node.index);
  case Op::Narrow:
    return narrowToMember(context, registers[node.a], node.immediate,
                          frame.function().names[node.index]);
  case Op::PointerDifference:
    return pointerDifference(context, registers[node.a], registers[node.b], node.immediate);
  case Op::LoadLocal: return loadLocal(context, frame, node);
  case Op::Load: return load(context, registers[node.a], node.type);
  case Op::LoadBits: return loadBits(context, registers[node.a], node);
  case Op::Allocate: return allocateOnStack(context, registers[node.a]);
  case Op::VaArg: return nextVariadic(context, registers[node.a]);
  case Op::Convert: return convert(context, registers[node.a], node.from, node.type);
  case Op::Negate:
  case Op::Complement: return operate(context, node, registers[node.a], registers[node.a]);
  default:
    return node.type.kind == ir::Type::Pointer
               ? comparePointers(context, node, registers[node.a], registers[node.b])
               : operate(context, node, registers[node.a], registers[node.b]);
  }
}

Value evaluateWithChecks(ExecutionContext& context, Frame& frame, const ir::Node& node) {
  checkArithmetic(context, frame);
  const bool isUnset =
      context.engine.options.checks.uninitializedRead && checkLoadIsSet(context, frame);
  Value result = evaluate(context, frame, node);
  result.isUnset = isUnset;
  return result;
}

void noteDone(ExecutionContext& context, const Frame& frame, const ir::Node& node) {
  TraceEvent event;
  if (node.result != ir::none) event.value = frame.registers[node.result];
  if (node.op == Op::LoadLocal || node.op == Op::StoreLocal)
    event.address = frame.localAddresses[node.index];
  // Whether the result's offset is just the operand's and so much more.
  if (node.op == Op::Index || node.op == Op::Member)
    event.outcome = frame.registers[node.a].object &&
                    frame.registers[node.a].subObject == event.value.subObject;
  context.note(event);
}

void checkBounds(ExecutionContext& context) {
  if (context.engine.cancellation.requested()) throw Ending{Ending::Cancelled};
  if (context.state.work >= context.bounds.work) throw Ending{Ending::Suspended};
}

/// A path that no longer forks can still ask one expensive question after another.
void checkSolverBound(ExecutionContext& context) {
  if (context.engine.solver.statistics().queryCost > context.bounds.queryCost &&
      context.state.depth < context.bounds.depth)
    throw Ending{Ending::Suspended};
}

/// Until the innermost frame changes, or the process has to run.
void executeFrame(ExecutionContext& context) {
  constexpr uint64_t nodesBetweenChecks = 1 << 12;
  State& state = context.state;
  Frame& frame = context.frame();
  const ir::Node* nodes = frame.function().nodes.data();
  Value* registers = frame.registers.data();
  const bool hasChecks = context.engine.options.checks.concernNodes();
  while (true) {
    const ir::Node& node = nodes[frame.pc];
    if (state.work % nodesBetweenChecks == 0) checkBounds(context);
    switch (node.op) {
    case Op::Statement:
      if (context.engine.watcher) context.engine.watcher->reaches(context);
      if (!beginStatement(context, frame, node.index)) return;
      break;
    case Op::StoreLocal:
      state.memory.poke(frame.localAddresses[node.index], sizeOf(node.type), registers[node.a]);
      break;
    case Op::Store:
      store(context, registers[node.a], node.type, registers[node.b],
            node.immediate != 0 ? Prediction::Loose : Prediction::Exact);
      break;
    case Op::StoreBits: storeBits(context, registers[node.a], node, registers[node.b]); break;
    case Op::CopyBytes:
      // A compiler need not copy padding.
      copyBytes(context, registers[node.a], registers[node.b], {uint64_t(node.immediate)},
                Prediction::Loose);
      break;
    case Op::ZeroBytes:
      fillBytes(context, registers[node.a], {}, {uint64_t(node.immediate)}, Prediction::Loose);
      break;
    case Op::VaStart: startVariadic(context, registers[node.a]); break;
    case Op::Jump: jump(context, frame, node.index), ++state.work; continue;
    case Op::Branch:
      executeBranch(context, frame, node);
      if (state.workAtLastInputUse == state.work++) checkSolverBound(context);
      continue;
    case Op::Switch: switchOn(context, frame, node), ++state.work; continue;
    case Op::IndirectJump: jumpToLabel(context, frame, registers[node.a]), ++state.work; continue;
    case Op::Call: return call(context);
    case Op::Return: {
      const Value result = node.a == ir::none ? Value{} : registers[node.a];
      if (context.engine.watcher) context.engine.watcher->returns(context, result);
      return returnFromFunction(context, result);
    }
    case Op::Native: requireNativeRun(frame, node);
    default: {
      const Value result =
          hasChecks ? evaluateWithChecks(context, frame, node) : evaluate(context, frame, node);
      if (node.result != ir::none) registers[node.result] = result;
    }
    }
    if (context.trace && node.op != Op::Statement) noteDone(context, frame, node);
    ++frame.pc;
    ++state.work;
  }
}

} // namespace

void execute(ExecutionContext& context) {
  const auto& frames = context.state.frames;
  while (!frames.empty() && frames.back()->awaits == Frame::Awaits::Nothing) {
    executeFrame(context);
    ++context.state.work;
    if (context.engine.watcher) context.engine.watcher->calledOrReturned(context);
    // A model may count for many nodes.
    if (context.state.work >= context.bounds.work && !frames.empty() &&
        frames.back()->awaits == Frame::Awaits::Nothing)
      throw Ending{Ending::Suspended};
  }
}

} // namespace breakpath::interp
