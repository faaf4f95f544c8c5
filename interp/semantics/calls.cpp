#include "interp/semantics/calls.h"

#include "interp/machine/deep_stack.h"
#include "interp/machine/hand_over.h"
#include "interp/machine/native_call.h"
#include "interp/models/library.h"
#include "interp/semantics/accesses.h"
#include "interp/semantics/arithmetic.h"
#include "interp/semantics/checks.h"
#include "interp/semantics/frames.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

/// Where an aggregate waits while the frame that returns it ends.
constexpr uint64_t inTransit = provisionalStart + (uint64_t{1} << 48);

/// Null for code that no source declares.
const Routine* resolvePointer(Path& path, const Value& pointer) {
  Engine& engine = path.engine;
  path.relyOn(pointer);
  path.noteUse(path.frame().function().calls[path.frame().node().index].pointer);
  if (pointer.object.kind() == ObjectId::Function) return &engine.routine(pointer.object.number());
  const Term address = path.term(addressOf(path, pointer), 64);
  if (!address.constant())
    for (const ir::FunctionId candidate : engine.analysis.calleesOf(path.frame().statement))
      if (const auto start = engine.code.pointerTo(candidate);
          start && path.decide(address == start->value))
        return &engine.routine(candidate);
  checkFatal(path, BugKind::NullDereference, address == 0, "call through a null pointer");
  const auto target = static_cast<uint64_t>(path.fix(address, "the target of a call"));
  const auto function = engine.code.functionAt({target});
  return function ? &engine.routine(*function) : nullptr;
}

/// Without a prototype, or through a cast pointer, the two sides may disagree on a type.
Value coerce(Path& path, const Value& value, ir::Type from, ir::Type to) {
  const bool alike = from.kind == to.kind && from.bits == to.bits;
  if (alike || from.kind == ir::Type::Void || to.kind == ir::Type::Void) return value;
  if ((from.kind == ir::Type::Float) != (to.kind == ir::Type::Float))
    path.abandon(Gap::Unsupported, "a caller and its callee disagree on a type");
  return convert(path, value, from, to);
}

bool isPassedAsIs(const ir::Passing& from, const ir::Passing& to) {
  return !from.aggregateSize && !to.aggregateSize && from.type.kind == to.type.kind &&
         from.type.bits == to.type.bits;
}

uint64_t checkedAddress(Path& path, const Value& aggregate, uint64_t size, Access access) {
  Region region(path, aggregate, access);
  region.check({size});
  region.settleOffset();
  return *region.address();
}

void enter(Path& path, const Routine& callee) {
  const Frame& caller = path.frame();
  const ir::Call& call = caller.function().calls[caller.node().index];
  const auto& parameters = callee.source->parameters;
  if (call.arguments.size() < parameters.size())
    path.abandon(Gap::Unsupported,
                 fmt::format("`{}` is called with too few arguments", callee.source->name));
  boost::container::small_vector<Value, 8> values;
  for (const ir::Argument& argument : call.arguments) {
    const Value& value = caller.registers[argument.value];
    if (values.size() >= parameters.size() ||
        !isPassedAsIs(argument.passing, parameters[values.size()].passing))
      path.noteUse(argument.value);
    if (const uint64_t size = argument.passing.aggregateSize) {
      Region source(path, value, Access::Read);
      source.check({size});
      source.settleOffset();
      values.push_back(source.pointer());
    } else if (values.size() < parameters.size()) {
      values.push_back(
          coerce(path, value, argument.passing.type, parameters[values.size()].passing.type));
    } else {
      values.push_back(value);
    }
  }

  path.state.itinerary.visits.increment(callCounterOf(caller));
  const bool belongsToMachine = recursionIsHot(path, callee);
  const auto callerDepth = static_cast<uint32_t>(path.state.frames.size() - 1);
  Frame& frame = pushFrame(path, callee);
  for (size_t i = 0; i < parameters.size(); ++i) {
    const uint64_t address = frame.localAddresses[parameters[i].local];
    if (const uint64_t size = parameters[i].passing.aggregateSize)
      path.state.memory.copy(address, extentOf(path, values[i].object).address + values[i].bits,
                             size, Prediction::Loose);
    else if (path.trace && isPassedAsIs(call.arguments[i].passing, parameters[i].passing)) {
      const ir::Type type = parameters[i].passing.type;
      path.state.memory.poke(address, sizeOf(type), values[i]);
      path.trace->add({.kind = TraceEvent::Pass,
                       .outcome = type.kind != ir::Type::Pointer,
                       .depth = callerDepth,
                       .index = call.arguments[i].value,
                       .size = sizeOf(type),
                       .address = address});
    } else
      path.state.memory.store(address, sizeOf(parameters[i].passing.type), values[i]);
  }
  if (callee.source->isVariadic)
    frame.variadicArguments.assign(values.begin() + parameters.size(), values.end());
  if (belongsToMachine)
    path.state.wantsMachineFor = {0, static_cast<ir::NodeId>(callee.source->nodes.size())};
}

Value inputFunctionResult(Path& path, const ir::Function& function) {
  const ir::Type type = path.frame().node().type;
  if (type.kind == ir::Type::Void) return takeResult(path, function.name, 1), Value{};
  // Only 0 and 1 are values of a `_Bool`.
  const unsigned width = function.result.isBoolean ? 1 : type.bits;
  return Value::of(takeResult(path, function.name, width).resize(type.bits).expr());
}

} // namespace

std::vector<Value> argumentsOf(const Frame& frame) {
  std::vector<Value> values;
  for (const ir::Argument& argument : frame.function().calls[frame.node().index].arguments)
    values.push_back(frame.registers[argument.value]);
  return values;
}

size_t callCounterOf(const Frame& frame) {
  return frame.routine->firstCallCounter + frame.node().index;
}

void call(Path& path) {
  const Frame& frame = path.frame();
  const ir::Call& call = frame.function().calls[frame.node().index];
  const Routine* callee = call.callee != ir::none
                              ? &path.engine.routine(call.callee)
                              : resolvePointer(path, frame.registers[call.pointer]);
  if (callee && callee->source->hasSource() && !callee->returnsInput) return enter(path, *callee);

  const size_t counter = callCounterOf(frame);
  const bool wasCounted = frame.callsBack;
  const size_t depth = path.state.frames.size();
  std::optional<Value> result;
  if (callee && callee->returnsInput)
    result = inputFunctionResult(path, *callee->source);
  else if (callee && callee->library)
    result = applyModel(path, *callee);
  if (!result) return callNatively(path, callee);
  if (!wasCounted) path.state.itinerary.visits.increment(counter);
  // A model that has called back is not done yet. One that has jumped out finishes another call.
  if (path.state.frames.size() <= depth && !std::exchange(path.frame().hasLanded, false))
    finishCall(path, *result);
}

void callBack(Path& path, const Routine& callee, std::span<const Value> pointers) {
  path.frame().callsBack = true;
  const Frame& frame = pushFrame(path, callee);
  const auto& parameters = callee.source->parameters;
  for (size_t i = 0; i < parameters.size(); ++i)
    path.state.memory.store(frame.localAddresses[parameters[i].local], sizeof(void*), pointers[i]);
}

void finishCall(Path& path, const Value& result, ir::Register returned) {
  Frame& frame = path.frame();
  if (frame.node().result != ir::none) {
    frame.registers[frame.node().result] = result;
    path.note({.kind = returned == ir::none ? TraceEvent::Define : TraceEvent::Return,
               .index = frame.node().result,
               .size = returned,
               .value = result});
  }
  frame.awaits = Frame::Awaits::Nothing;
  frame.callsBack = false;
  ++frame.pc;
}

void returnFromFunction(Path& path, const Value& result) {
  checkStackFits(path);
  const auto& frames = path.state.frames;
  if (frames.size() == 1 || frames[frames.size() - 2]->awaits != Frame::Awaits::Nothing)
    return returnToMachine(path, result);

  const Frame& caller = *frames[frames.size() - 2];
  const ir::Call& call = caller.function().calls[caller.node().index];
  const ir::Passing& passing = path.frame().function().result;
  const bool hasValue = path.frame().node().a != ir::none;
  if (caller.callsBack) {
    path.noteOperands();
    const Value kept = hasValue ? result : Value{.indeterminate = true};
    popFrame(path);
    return keepCallbackResult(path, kept, passing.type.bits);
  }
  Value scalar;
  if (!hasValue) {
    scalar = Value::of(path.constant(0, std::max<unsigned>(call.result.type.bits, 1)).expr());
    scalar.indeterminate = true;
  } else if (!passing.aggregateSize && caller.node().result != ir::none) {
    scalar = coerce(path, result, passing.type, call.result.type);
  }
  const uint64_t size = hasValue && call.resultAddress != ir::none ? passing.aggregateSize : 0;
  const ir::Register returned =
      isPassedAsIs(passing, call.result) ? path.frame().node().a : ir::none;
  if (returned == ir::none) path.noteOperands();
  if (size == 0) {
    popFrame(path);
    return finishCall(path, scalar, returned);
  }

  if (path.trace)
    path.trace->add({.kind = TraceEvent::Use,
                     .depth = static_cast<uint32_t>(frames.size() - 2),
                     .index = call.resultAddress});

  const uint64_t target =
      checkedAddress(path, caller.registers[call.resultAddress], size, Access::Write);
  Memory& memory = path.state.memory;
  memory.copy(inTransit, checkedAddress(path, result, size, Access::Read), size);
  popFrame(path);
  memory.copy(target, inTransit, size, Prediction::Loose);
  memory.forget(inTransit, size);
  finishCall(path, {});
}

void startVariadic(Path& path, const Value& list) {
  const Frame& frame = path.frame();
  if (frame.ranNatively) throw NeedsMachine{"`va_start` in a frame that the machine made"};
  // The real list is the machine's business. Ours is a cursor in its first word.
  store(path, list, pointerType, Value::startOf({ObjectId::Arguments, frame.serial}));
}

Value nextVariadic(Path& path, const Value& list) {
  Value cursor = load(path, list, pointerType);
  const Frame* owner = cursor.object.kind() == ObjectId::Arguments
                           ? path.findFrame(cursor.object.number())
                           : nullptr;
  if (!owner) throw NeedsMachine{"`va_arg` on a list that the machine made"};
  if (cursor.bits >= owner->variadicArguments.size())
    path.abandon(Gap::Unsupported, "`va_arg` takes more arguments than were passed");
  const Frame& caller = **(std::ranges::find(path.state.frames, owner->serial,
                                             [](const Cow<Frame>& each) { return each->serial; }) -
                           1);
  const ir::Call& call = caller.function().calls[caller.node().index];
  const ir::Type passed =
      call.arguments[owner->function().parameters.size() + cursor.bits].passing.type;
  const ir::Node& node = path.frame().node();
  const Value argument = owner->variadicArguments[cursor.bits++];
  const Value result =
      node.op == ir::Op::VaArg ? coerce(path, argument, passed, node.type) : argument;
  store(path, list, pointerType, cursor);
  return result;
}

} // namespace breakpath::interp
