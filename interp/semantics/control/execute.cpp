#include "interp/semantics/control/execute.h"

#include "interp/semantics/control/calls.h"
#include "interp/semantics/control/control.h"
#include "interp/semantics/control/frames.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/memory/sources.h"
#include "interp/semantics/memory/unset.h"
#include "interp/semantics/values/arithmetic.h"
#include "interp/semantics/values/overflow.h"
#include "interp/semantics/values/pointers.h"

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

using ir::Op;

Value constantOf(ExecutionContext& context, const ir::Function& function, const ir::Node& node) {
  if (node.type.bits <= 64) return {truncated(node.constant, node.type.bits)};
  return Value::of(
      context.constant(function.wideConstants[node.wideConstant], node.type.bits).expr());
}

Value globalAddress(ExecutionContext& context, ir::GlobalId global) {
  const debugger::AddressRange range = context.image().global(global);
  // A compiler that has folded a constructor needs no vtable of the bases, and these soon give way.
  if (range.begin.value == 0 && context.program.globals[global].linkName.starts_with("_ZTV"))
    return Value::startOf({ObjectId::Function, 0, 1});
  if (range.begin.value == 0)
    throw NeedsNativeRun{fmt::format("`{}`, which the binary does not locate",
                                     context.program.globals[global].name)};
  return range.size() == 0 ? Value{range.begin.value} : Value::startOf({ObjectId::Global, global});
}

Value functionAddress(ExecutionContext& context, ir::FunctionId function) {
  const auto address = context.image().addresses.pointerTo(function);
  if (address) return {address->value};
  if (const ir::Function& source = context.program.functions[function];
      source.hasSource() && (source.isCpp || source.isLibrary))
    return Value::startOf({ObjectId::Function, function});
  throw NeedsNativeRun{
      fmt::format("the address of `{}`", context.program.functions[function].name)};
}

Value loadLocal(ExecutionContext& context, const Frame& frame, const ir::Node& node) {
  Value value;
  const unsigned size = sizeOf(node.type);
  if (context.state.memory.peek(context.terms(), frame.localAddresses[node.local], size, value) !=
      Memory::Load::Done)
    value = loadPlain(context, {ObjectId::Local, frame.serial, node.local}, 0, size);
  return value.expr || value.object ? asType(context, value, node.type) : value;
}

[[noreturn]] void requireNativeRun(const Frame& frame, const ir::Node& node) {
  NeedsNativeRun need{frame.function().names[node.name]};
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
  case Op::LocalAddress: return Value::startOf({ObjectId::Local, frame.serial, node.local});
  case Op::GlobalAddress: return globalAddress(context, node.global);
  case Op::LiteralAddress: return Value::startOf({ObjectId::Literal, node.literal});
  case Op::FunctionAddress: return functionAddress(context, node.function);
  case Op::LabelAddress: return labelAddress(*frame.routine, node.target);
  case Op::Index: return advance(context, registers[node.a], registers[node.b], node.scale);
  case Op::Member:
    return node.recordSize == ir::none ? member(context, registers[node.a], node.offset)
                                       : castToRecord(context, registers[node.a], node.recordSize);
  case Op::Narrow:
    return narrowToMember(context, registers[node.a], node.byteCount,
                          frame.function().names[node.name]);
  case Op::PointerDifference:
    return pointerDifference(context, registers[node.a], registers[node.b], node.scale);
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
  const bool isUnset = context.options().checks.uninitializedRead && checkLoadIsSet(context, frame);
  Value result = evaluate(context, frame, node);
  result.isUnset = isUnset;
  return result;
}

void noteDone(ExecutionContext& context, const Frame& frame, const ir::Node& node) {
  TraceEvent event;
  if (node.result != ir::none) event.value = frame.registers[node.result];
  if (node.op == Op::LoadLocal || node.op == Op::StoreLocal)
    event.address = frame.localAddresses[node.local];
  // Whether the result's offset is just the operand's and so much more.
  if (node.op == Op::Index || node.op == Op::Member)
    event.outcome = frame.registers[node.a].object &&
                    frame.registers[node.a].subObject == event.value.subObject;
  context.note(event);
}

/// Until the innermost frame changes, or the process has to run.
void executeFrame(ExecutionContext& context, StepController* stepping) {
  constexpr uint64_t nodesBetweenChecks = 1 << 12;
  State& state = context.state;
  Frame& frame = context.frame();
  const ir::Node* nodes = frame.function().nodes.data();
  Value* registers = frame.registers.data();
  const bool hasChecks = context.options().checks.concernNodes();
  while (true) {
    const ir::Node& node = nodes[frame.pc];
    if (state.work % nodesBetweenChecks == 0) {
      context.endIfCancelled();
      if (context.isOutOfWork()) throw Ending{Ending::Suspended};
    }
    state.memory.wasWritten = false;
    switch (node.op) {
    case Op::Statement:
      if (stepping) context.obey(stepping->reaches(context));
      if (!beginStatement(context, frame, node.statement)) return;
      break;
    case Op::StoreLocal:
      state.memory.poke(frame.localAddresses[node.local], sizeOf(node.type), registers[node.a]);
      break;
    case Op::Store:
      store(context, registers[node.a], node.type, registers[node.b],
            node.isLoose ? Prediction::Loose : Prediction::Exact);
      break;
    case Op::StoreBits: storeBits(context, registers[node.a], node, registers[node.b]); break;
    case Op::CopyBytes:
      // A compiler need not copy padding.
      copyBytes(context, registers[node.a], registers[node.b], {uint64_t(node.byteCount)},
                Prediction::Loose);
      break;
    case Op::ZeroBytes:
      fillBytes(context, registers[node.a], {}, {uint64_t(node.byteCount)}, Prediction::Loose);
      break;
    case Op::VaStart: startVariadic(context, registers[node.a]); break;
    case Op::Jump: jump(context, frame, node.target), ++state.work; continue;
    case Op::Branch:
      executeBranch(context, frame, node);
      if (state.workAtLastInputUse == state.work++ && context.isOutOfQueries())
        throw Ending{Ending::Suspended};
      continue;
    case Op::Switch: switchOn(context, frame, node), ++state.work; continue;
    case Op::IndirectJump: jumpToLabel(context, frame, registers[node.a]), ++state.work; continue;
    case Op::Call: return call(context);
    case Op::Return: {
      const Value result = node.a == ir::none ? Value{} : registers[node.a];
      if (stepping) context.obey(stepping->returns(context, result));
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

/// Node after node, through calls and returns, until the process has to run.
void execute(ExecutionContext& context, StepController* stepping) {
  const auto& frames = context.state.frames;
  const auto canGoOn = [&] {
    return !frames.empty() && frames.back()->awaits == Frame::Awaits::Nothing;
  };
  while (canGoOn()) {
    executeFrame(context, stepping);
    ++context.state.work;
    if (stepping) context.obey(stepping->calledOrReturned(context));
    // A model may count for many nodes.
    if (context.isOutOfWork() && canGoOn()) throw Ending{Ending::Suspended};
  }
}

} // namespace

State initialState(Environment& environment) {
  const LoadedProgram& image = environment.image;
  State state{Memory(image.launched, image.literals.bytes)};
  if (environment.options.checks.uninitializedRead) state.memory.tracksUnset();
  environment.inputs.start(state);
  ReplayLog& log = state.replayLog;
  log.segment = std::make_shared<Segment>();
  Controller nobody;
  ExecutionContext context(environment, nobody, state);
  log.latest = log.patchable = log.pristine = std::make_shared<ResumePoint>(
      ResumePoint{image.launched, log.segment, state.model, placeStrings(context)});
  return state;
}

Ending follow(ExecutionContext context) {
  StepController* stepping = context.controller.stepping();
  State& state = context.state;
  state.memory.traceTo(context.trace);
  try {
    while (true) {
      try {
        execute(context, stepping);
      } catch (const NeedsNativeRun& need) {
        context.repeatably([&] { context.native().finishStatement(context, need); });
      }
      context.native().run(context);
      if (stepping) context.obey(stepping->tookOver(context));
    }
  } catch (const Ending& ending) {
    // A node that ends at a bug is never done, so the trace does not have its operands yet.
    if (ending.reason == Ending::Bug && !state.frames.empty()) context.noteOperands();
    state.memory.traceTo(nullptr);
    return ending;
  }
}

} // namespace breakpath::interp
