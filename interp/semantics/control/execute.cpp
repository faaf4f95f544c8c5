#include "interp/semantics/control/execute.h"

#include "interp/semantics/control/calls.h"
#include "interp/semantics/control/control.h"
#include "interp/semantics/control/frames.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/memory/launch_strings.h"
#include "interp/semantics/memory/unset.h"
#include "interp/semantics/values/arithmetic.h"
#include "interp/semantics/values/concrete.h"
#include "interp/semantics/values/overflow.h"
#include "interp/semantics/values/pointers.h"

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

using ir::Op;

Value constantOf(ExecutionContext& path, const ir::Function& function, const ir::Node& node) {
  if (node.type.bits <= 64) return {truncated(node.constant, node.type.bits)};
  return Value::of(path.constant(function.wideConstants[node.wideConstant], node.type.bits).expr());
}

Value globalAddress(ExecutionContext& path, ir::GlobalId global) {
  const debugger::AddressRange range = path.image().global(global);
  // A compiler that has folded a constructor needs no vtable of the bases, and these soon give way.
  if (range.begin.value == 0 && path.program.globals[global].linkName.starts_with("_ZTV"))
    return Value::startOf({ObjectId::Function, 0, 1});
  if (range.begin.value == 0)
    throw NeedsNativeRun{
        fmt::format("`{}`, which the binary does not locate", path.program.globals[global].name)};
  // The linker marks both ends of a section, which holds many variables.
  const std::string_view name = path.program.globals[global].linkName;
  if (name.starts_with("__start_") || name.starts_with("__stop_")) {
    const std::string section(name.substr(name.find('_', 2)));
    const auto begin = path.image().addresses.variable("__start" + section);
    const auto end = path.image().addresses.variable("__stop" + section);
    if (begin && end)
      return {range.begin.value - begin->begin.value,
              {},
              libraryBlock(path, begin->begin.value, end->begin.value - begin->begin.value,
                           "a section")};
  }
  return range.size() == 0 ? Value{range.begin.value} : Value::startOf({ObjectId::Global, global});
}

Value functionAddress(ExecutionContext& path, ir::FunctionId function) {
  const auto address = path.image().addresses.pointerTo(function);
  if (address) return {address->value};
  if (const ir::Function& source = path.program.functions[function];
      source.hasSource() && (source.isCpp || source.isLibrary))
    return Value::startOf({ObjectId::Function, function});
  throw NeedsNativeRun{fmt::format("the address of `{}`", path.program.functions[function].name)};
}

Value loadLocal(ExecutionContext& path, const Frame& frame, const ir::Node& node) {
  Value value;
  const unsigned size = sizeOf(node.type);
  if (path.state.memory.peek(path.terms(), frame.localAddresses[node.local], size, value) !=
      Memory::Load::Done)
    value = loadPlain(path, {ObjectId::Local, frame.serial, node.local}, 0, size);
  if (value.isUnset) [[unlikely]]
    settleUnset(path, frame.localAddresses[node.local], size, value);
  return value.expr || value.object ? asType(path, value, node.type) : value;
}

[[noreturn]] void requireNativeRun(const Frame& frame, const ir::Node& node) {
  NeedsNativeRun need{frame.function().names[node.name]};
  ir::forEachOperand(frame.function(), node, [&](ir::Register operand) {
    need.operands.push_back(frame.registers[operand]);
  });
  throw need;
}

/// For a node that gives a result and leaves control alone.
Value evaluate(ExecutionContext& path, Frame& frame, const ir::Node& node) {
  const Value* registers = frame.registers.data();
  switch (node.op) {
  case Op::Constant: return constantOf(path, frame.function(), node);
  case Op::Copy: return registers[node.a];
  case Op::LocalAddress: return Value::startOf(frame.objectOf(node.local));
  case Op::GlobalAddress: return globalAddress(path, node.global);
  case Op::LiteralAddress: return Value::startOf({ObjectId::Literal, node.literal});
  case Op::FunctionAddress: return functionAddress(path, node.function);
  case Op::LabelAddress: return labelAddress(*frame.routine, node.target);
  case Op::Index: return advance(path, registers[node.a], registers[node.b], node.scale);
  case Op::Member:
    return node.recordSize == ir::none ? member(path, registers[node.a], node.offset)
                                       : castToRecord(path, registers[node.a], node.recordSize);
  case Op::Narrow:
    if (node.b != ir::none) return narrowBy(path, node, registers[node.a], registers[node.b]);
    return narrowToMember(path, registers[node.a], node.byteCount,
                          frame.function().names[node.name]);
  case Op::PointerDifference:
    return pointerDifference(path, registers[node.a], registers[node.b], node.scale);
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

Value evaluateWithChecks(ExecutionContext& path, Frame& frame, const ir::Node& node) {
  checkArithmetic(path, frame);
  const bool isUnset = path.options().checks.uninitializedRead && checkLoadIsSet(path, frame);
  Value result = evaluate(path, frame, node);
  if (isUnset) markUnset(path, result, path.boolean(true));
  return result;
}

void noteDone(ExecutionContext& path, const Frame& frame, const ir::Node& node) {
  TraceEvent event;
  if (node.result != ir::none) event.value = frame.registers[node.result];
  if (node.op == Op::LoadLocal || node.op == Op::StoreLocal)
    event.address = frame.localAddresses[node.local];
  // Whether the result's offset is just the operand's and so much more.
  if (node.op == Op::Index || node.op == Op::Member)
    event.outcome = frame.registers[node.a].object &&
                    frame.registers[node.a].subObject == event.value.subObject;
  path.note(event);
}

/// The process runs such a node unwatched, so the static pass must be right about it.
void verifyIsConcrete(ExecutionContext& path, const Value& result) {
  if (result.isSymbolic())
    path.markIncomplete(
        Incompleteness::Divergence,
        "input reaches a statement that the static pass took for no site; please report that");
}

/// Until the innermost frame changes, or the process has to run.
void executeFrame(ExecutionContext& path, StepController* stepping) {
  constexpr uint64_t nodesBetweenChecks = 1 << 12;
  State& state = path.state;
  Frame& frame = path.frame();
  const ir::Node* nodes = frame.function().nodes.data();
  Value* registers = frame.registers.data();
  const bool hasChecks = path.options().checks.concernNodes();
  const uint8_t* isSymbolic = frame.routine->isSymbolic.data();
  const bool hasConcreteInput = path.inputs().isConcrete();
  const bool verifies = path.options().verify;
  while (true) {
    const ir::Node& node = nodes[frame.pc];
    ++path.nodeCount(isSymbolic[frame.pc]);
    if (state.work % nodesBetweenChecks == 0) {
      path.endIfCancelled();
      if (path.isOutOfWork()) throw Ending{Ending::Suspended};
    }
    state.memory.wasWritten = false;
    switch (node.op) {
    case Op::Statement:
      if (stepping) path.obey(stepping->reaches(path));
      if (!beginStatement(path, frame, node.statement)) return;
      break;
    case Op::StoreLocal:
      state.memory.poke(frame.localAddresses[node.local], sizeOf(node.type), registers[node.a]);
      break;
    case Op::Store:
      store(path, registers[node.a], node.type, registers[node.b],
            node.isLoose ? Prediction::Loose : Prediction::Exact);
      break;
    case Op::StoreBits: storeBits(path, registers[node.a], node, registers[node.b]); break;
    case Op::CopyBytes:
      // A compiler need not copy padding.
      copyBytes(path, registers[node.a], registers[node.b], {uint64_t(node.byteCount)},
                Prediction::Loose);
      break;
    case Op::ZeroBytes:
      fillBytes(path, registers[node.a], {}, {uint64_t(node.byteCount)}, Prediction::Loose);
      break;
    case Op::VaStart: startVariadic(path, registers[node.a]); break;
    case Op::Jump: jump(path, frame, node.target), ++state.work; continue;
    case Op::Branch:
      executeBranch(path, frame, node);
      if (state.workAtLastInputUse == state.work++ && path.isOutOfQueries())
        throw Ending{Ending::Suspended};
      continue;
    case Op::Switch: switchOn(path, frame, node), ++state.work; continue;
    case Op::IndirectJump: jumpToLabel(path, frame, registers[node.a]), ++state.work; continue;
    case Op::Call: return call(path);
    case Op::Return: {
      const Value result = node.a == ir::none ? Value{} : registers[node.a];
      if (stepping) path.obey(stepping->returns(path, result));
      return returnFromFunction(path, result);
    }
    case Op::Native: requireNativeRun(frame, node);
    default: {
      const bool isConcrete = !isSymbolic[frame.pc] || hasConcreteInput;
      if (isConcrete && !hasChecks && computeConcretely(node, registers)) break;
      const Value result =
          hasChecks ? evaluateWithChecks(path, frame, node) : evaluate(path, frame, node);
      if (node.result != ir::none) registers[node.result] = result;
      if (verifies && !isSymbolic[frame.pc]) verifyIsConcrete(path, result);
    }
    }
    if (path.trace && node.op != Op::Statement) noteDone(path, frame, node);
    ++frame.pc;
    ++state.work;
  }
}

/// Node after node, through calls and returns, until the process has to run.
void execute(ExecutionContext& path, StepController* stepping) {
  const auto& frames = path.state.frames;
  const auto canGoOn = [&] {
    return !frames.empty() && frames.back()->awaits == Frame::Awaits::Nothing;
  };
  while (canGoOn()) {
    executeFrame(path, stepping);
    ++path.state.work;
    if (stepping) path.obey(stepping->calledOrReturned(path));
    // A model may count for many nodes.
    if (path.isOutOfWork() && canGoOn()) throw Ending{Ending::Suspended};
  }
}

} // namespace

Value evaluatePurely(ExecutionContext& path, const ir::Node& node) {
  return evaluate(path, path.frame(), node);
}

State initialState(Environment& environment) {
  const LoadedProgram& image = environment.image;
  State state{Memory(image.launched, image.literals.bytes)};
  environment.inputs.start(state);
  ReplayLog& log = state.replayLog;
  log.segment = std::make_shared<Segment>();
  Controller nobody;
  ExecutionContext path(environment, nobody, state);
  log.latest = log.patchable = log.pristine = std::make_shared<ResumePoint>(
      ResumePoint{image.launched, log.segment, state.model, placeStrings(path)});
  return state;
}

Ending follow(ExecutionContext path) {
  StepController* stepping = path.controller.stepping();
  State& state = path.state;
  state.memory.traceTo(path.trace);
  try {
    while (true) {
      try {
        execute(path, stepping);
      } catch (const NeedsNativeRun& need) {
        path.repeatably([&] { path.native().finishStatement(path, need); });
      }
      path.native().run(path);
      if (stepping) path.obey(stepping->tookOver(path));
    }
  } catch (const Ending& ending) {
    // A node that ends at a bug is never done, so the trace does not have its operands yet.
    if (ending.reason == Ending::Bug && !state.frames.empty()) path.noteOperands();
    state.memory.traceTo(nullptr);
    return ending;
  }
}

} // namespace breakpath::interp
