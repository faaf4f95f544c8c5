#include "interp/semantics/control/calls.h"

#include "interp/semantics/context/checks.h"
#include "interp/semantics/control/frames.h"
#include "interp/semantics/control/library_call.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/memory/leaks.h"
#include "interp/semantics/values/arithmetic.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

/// Where an aggregate waits while the frame that returns it ends.
constexpr uint64_t inTransit = provisionalStart + (uint64_t{1} << 48);

/// Null for code that no source declares.
const Routine* resolvePointer(ExecutionContext& context, const Value& pointer) {
  context.relyOn(pointer);
  context.noteUse(context.frame().call().pointer);
  if (pointer.object.kind() == ObjectId::Function)
    return &context.image().routine(pointer.object.function());
  const Term address = context.term(addressOf(context, pointer), 64);
  if (!address.constant())
    for (const ir::FunctionId candidate :
         context.image().analysis.calleesOf(context.frame().statement))
      if (const auto start = context.image().addresses.pointerTo(candidate);
          start && context.branch(address == start->value))
        return &context.image().routine(candidate);
  checkFatal(context, BugKind::NullDereference, address == 0, "call through a null pointer");
  const auto target = static_cast<uint64_t>(context.concretize(address, "the target of a call"));
  const auto function = context.image().addresses.functionAt({target});
  return function ? &context.image().routine(*function) : nullptr;
}

/// Without a prototype, or through a cast pointer, the two sides may disagree on a type.
Value coerce(ExecutionContext& context, const Value& value, ir::Type from, ir::Type to) {
  const bool alike = from.kind == to.kind && from.bits == to.bits;
  if (alike || from.kind == ir::Type::Void || to.kind == ir::Type::Void) return value;
  if ((from.kind == ir::Type::Float) != (to.kind == ir::Type::Float))
    context.abandon(Incompleteness::Unsupported, "a caller and its callee disagree on a type");
  return convert(context, value, from, to);
}

bool isPassedAsIs(const ir::Passing& from, const ir::Passing& to) {
  return !from.aggregateSize && !to.aggregateSize && from.type.kind == to.type.kind &&
         from.type.bits == to.type.bits;
}

uint64_t checkedAddress(ExecutionContext& context, const Value& aggregate, uint64_t size,
                        Access access) {
  Region region(context, aggregate, access);
  region.check({size});
  region.settleOffset();
  return *region.address();
}

void enter(ExecutionContext& context, const Routine& callee) {
  const Frame& caller = context.frame();
  const ir::Call& call = caller.call();
  const auto& parameters = callee.source->parameters;
  if (call.arguments.size() < parameters.size())
    context.abandon(Incompleteness::Unsupported,
                    fmt::format("`{}` is called with too few arguments", callee.source->name));
  boost::container::small_vector<Value, 8> values;
  for (const ir::Argument& argument : call.arguments) {
    const Value& value = caller.registers[argument.value];
    if (values.size() >= parameters.size() ||
        !isPassedAsIs(argument.passing, parameters[values.size()].passing))
      context.noteUse(argument.value);
    if (const uint64_t size = argument.passing.aggregateSize) {
      Region source(context, value, Access::Read);
      source.check({size});
      source.settleOffset();
      values.push_back(source.pointer());
    } else if (values.size() < parameters.size()) {
      values.push_back(
          coerce(context, value, argument.passing.type, parameters[values.size()].passing.type));
    } else {
      values.push_back(value);
    }
  }

  context.state.replayLog.visits.increment(caller.callCounter());
  const bool runsNatively = context.native().isHotRecursion(context, callee);
  const auto callerDepth = static_cast<uint32_t>(context.state.frames.size() - 1);
  Frame& frame = pushFrame(context, callee);
  for (size_t i = 0; i < parameters.size(); ++i) {
    const uint64_t address = frame.localAddresses[parameters[i].local];
    if (const uint64_t size = parameters[i].passing.aggregateSize)
      context.state.memory.copy(address,
                                extentOf(context, values[i].object).address + values[i].bits, size,
                                Prediction::Loose);
    else if (context.trace && isPassedAsIs(call.arguments[i].passing, parameters[i].passing)) {
      const ir::Type type = parameters[i].passing.type;
      context.state.memory.poke(address, sizeOf(type), values[i]);
      context.trace->add({.kind = TraceEvent::Pass,
                          .outcome = type.kind != ir::Type::Pointer,
                          .depth = callerDepth,
                          .operand = call.arguments[i].value,
                          .size = sizeOf(type),
                          .address = address});
    } else
      context.state.memory.store(address, sizeOf(parameters[i].passing.type), values[i]);
  }
  if (callee.source->isVariadic)
    frame.variadicArguments.assign(values.begin() + parameters.size(), values.end());
  if (runsNatively) context.state.hotRange = NodeRange::allOf(*callee.source);
}

Value inputFunctionResult(ExecutionContext& context, const ir::Function& function) {
  const ir::Type type = context.frame().node().type;
  if (type.kind == ir::Type::Void) return takeResult(context, function.name, 1), Value{};
  // Only 0 and 1 are values of a `_Bool`.
  const unsigned width = function.result.isBoolean ? 1 : type.bits;
  return Value::of(takeResult(context, function.name, width).resize(type.bits).expr());
}

} // namespace

void call(ExecutionContext& context) {
  const Frame& frame = context.frame();
  const ir::Call& call = frame.call();
  const Routine* callee = call.callee != ir::none
                              ? &context.image().routine(call.callee)
                              : resolvePointer(context, frame.registers[call.pointer]);
  if (callee && callee->source->hasSource() && !callee->returnsInput)
    return enter(context, *callee);

  const size_t counter = frame.callCounter();
  const bool wasCounted = frame.callsBack;
  const size_t depth = context.state.frames.size();
  std::optional<Value> result;
  if (callee && callee->returnsInput)
    result = inputFunctionResult(context, *callee->source);
  else if (callee && callee->library)
    result = applyModel(context, *callee);
  if (!result) return context.native().call(context, callee);
  if (!wasCounted) context.state.replayLog.visits.increment(counter);
  // A model that has called back is not done yet. One that has jumped out finishes another call.
  if (context.state.frames.size() <= depth && !std::exchange(context.frame().hasLanded, false))
    finishCall(context, *result);
}

void callBack(ExecutionContext& context, const Routine& callee, std::span<const Value> pointers) {
  context.frame().callsBack = true;
  const Frame& frame = pushFrame(context, callee);
  const auto& parameters = callee.source->parameters;
  for (size_t i = 0; i < parameters.size(); ++i)
    context.state.memory.store(frame.localAddresses[parameters[i].local], sizeof(void*),
                               pointers[i]);
}

void finishCall(ExecutionContext& context, const Value& result, ir::Register returned) {
  Frame& frame = context.frame();
  if (frame.node().result != ir::none) {
    frame.registers[frame.node().result] = result;
    context.note({.kind = returned == ir::none ? TraceEvent::Define : TraceEvent::Return,
                  .operand = frame.node().result,
                  .returned = returned,
                  .value = result});
  }
  frame.awaits = Frame::Awaits::Nothing;
  frame.callsBack = false;
  ++frame.pc;
}

void returnFromFunction(ExecutionContext& context, const Value& result) {
  checkStackFits(context);
  const auto& frames = context.state.frames;
  if (frames.size() == 1 || frames[frames.size() - 2]->awaits != Frame::Awaits::Nothing)
    return context.native().returnFromFunction(context, result);

  const Frame& caller = *frames[frames.size() - 2];
  const ir::Call& call = caller.call();
  const ir::Passing& passing = context.frame().function().result;
  const bool hasValue = context.frame().node().a != ir::none;
  if (caller.callsBack) {
    context.noteOperands();
    const Value kept = hasValue ? result : Value{.indeterminate = true};
    popFrame(context);
    return keepCallbackResult(context, kept, passing.type.bits);
  }
  Value scalar;
  if (!hasValue) {
    scalar = Value::of(context.constant(0, std::max<unsigned>(call.result.type.bits, 1)).expr());
    scalar.indeterminate = true;
  } else if (!passing.aggregateSize && caller.node().result != ir::none) {
    scalar = coerce(context, result, passing.type, call.result.type);
  }
  const uint64_t size = hasValue && call.resultAddress != ir::none ? passing.aggregateSize : 0;
  const ir::Register returned =
      isPassedAsIs(passing, call.result) ? context.frame().node().a : ir::none;
  if (returned == ir::none) context.noteOperands();
  if (size == 0) {
    popFrame(context);
    return finishCall(context, scalar, returned);
  }

  if (context.trace)
    context.trace->add({.kind = TraceEvent::Use,
                        .depth = static_cast<uint32_t>(frames.size() - 2),
                        .operand = call.resultAddress});

  const uint64_t target =
      checkedAddress(context, caller.registers[call.resultAddress], size, Access::Write);
  Memory& memory = context.state.memory;
  memory.copy(inTransit, checkedAddress(context, result, size, Access::Read), size);
  popFrame(context);
  memory.copy(target, inTransit, size, Prediction::Loose);
  memory.forget(inTransit, size);
  finishCall(context, {});
}

void startVariadic(ExecutionContext& context, const Value& list) {
  const Frame& frame = context.frame();
  if (frame.ranNatively) throw NeedsNativeRun{"`va_start` in a frame that native code made"};
  // The real list is the process's business. Ours is a cursor in its first word.
  store(context, list, pointerType, Value::startOf({ObjectId::Arguments, frame.serial}));
}

Value nextVariadic(ExecutionContext& context, const Value& list) {
  Value cursor = load(context, list, pointerType);
  const Frame* owner = cursor.object.kind() == ObjectId::Arguments
                           ? context.findFrame(cursor.object.number())
                           : nullptr;
  if (!owner) throw NeedsNativeRun{"`va_arg` on a list that native code made"};
  if (cursor.bits >= owner->variadicArguments.size())
    context.abandon(Incompleteness::Unsupported, "`va_arg` takes more arguments than were passed");
  const Frame& caller = **(std::ranges::find(context.state.frames, owner->serial,
                                             [](const Cow<Frame>& each) { return each->serial; }) -
                           1);
  const ir::Call& call = caller.call();
  const ir::Type passed =
      call.arguments[owner->function().parameters.size() + cursor.bits].passing.type;
  const ir::Node& node = context.frame().node();
  const Value argument = owner->variadicArguments[cursor.bits++];
  const Value result =
      node.op == ir::Op::VaArg ? coerce(context, argument, passed, node.type) : argument;
  store(context, list, pointerType, cursor);
  return result;
}

void exitUnlessProcessIsNeeded(ExecutionContext& context, const Value& status, bool runsHandlers) {
  checkStackFits(context);
  if (runsHandlers && !context.image().hasExitHandlers)
    checkForLeaks(context,
                  context.frame().node().op == ir::Op::Return ? Stack::Gone : Stack::Alive);
  if ((runsHandlers && context.image().hasExitHandlers) || context.options().verify ||
      context.options().stops == Stops::Every)
    return;
  if (status.indeterminate) throw Ending{Ending::Exited};
  throw Ending{Ending::Exited, static_cast<int>(context.evaluate(status) & 0xff)};
}

} // namespace breakpath::interp
