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
const Routine* resolvePointer(ExecutionContext& path, const Value& pointer) {
  path.relyOn(pointer);
  path.noteUse(path.frame().call().pointer);
  if (pointer.object.kind() == ObjectId::Function)
    return &path.image().routine(pointer.object.function());
  const Term address = path.term(addressOf(path, pointer), 64);
  if (!address.constant())
    for (const ir::FunctionId candidate : path.image().analysis.calleesOf(path.frame().statement))
      if (const auto start = path.image().addresses.pointerTo(candidate);
          start && path.branch(address == start->value))
        return &path.image().routine(candidate);
  checkFatal(path, BugKind::NullDereference, address == 0, "call through a null pointer");
  const auto target = static_cast<uint64_t>(path.concretize(address, "the target of a call"));
  const auto function = path.image().addresses.functionAt({target});
  return function ? &path.image().routine(*function) : nullptr;
}

/// Without a prototype, or through a cast pointer, the two sides may disagree on a type.
Value coerce(ExecutionContext& path, const Value& value, ir::Type from, ir::Type to) {
  const bool alike = from.kind == to.kind && from.bits == to.bits;
  if (alike || from.kind == ir::Type::Void || to.kind == ir::Type::Void) return value;
  if ((from.kind == ir::Type::Float) != (to.kind == ir::Type::Float))
    path.abandon(Incompleteness::Unsupported, "a caller and its callee disagree on a type");
  return convert(path, value, from, to);
}

bool isPassedAsIs(const ir::Passing& from, const ir::Passing& to) {
  return !from.aggregateSize && !to.aggregateSize && from.type.kind == to.type.kind &&
         from.type.bits == to.type.bits;
}

void enter(ExecutionContext& path, const Routine& callee) {
  const Frame& caller = path.frame();
  const ir::Call& call = caller.call();
  const auto& parameters = callee.source->parameters;
  if (call.arguments.size() < parameters.size())
    path.abandon(Incompleteness::Unsupported,
                 fmt::format("`{}` is called with too few arguments", callee.source->name));
  boost::container::small_vector<Value, 8> values;
  for (const ir::Argument& argument : call.arguments) {
    const Value& value = caller.registers[argument.value];
    if (values.size() >= parameters.size() ||
        !isPassedAsIs(argument.passing, parameters[values.size()].passing))
      path.noteUse(argument.value);
    if (const uint64_t size = argument.passing.aggregateSize) {
      values.push_back(settledRegion(path, value, size, Access::Read).pointer());
    } else if (values.size() < parameters.size()) {
      values.push_back(
          coerce(path, value, argument.passing.type, parameters[values.size()].passing.type));
    } else {
      values.push_back(value);
    }
  }

  path.state.replayLog.visits.increment(caller.callCounter());
  const bool runsNatively = path.native().isHotRecursion(path, callee);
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
                       .operand = call.arguments[i].value,
                       .size = sizeOf(type),
                       .address = address});
    } else
      path.state.memory.store(address, sizeOf(parameters[i].passing.type), values[i]);
  }
  if (callee.source->isVariadic)
    frame.variadicArguments.assign(values.begin() + parameters.size(), values.end());
  if (runsNatively) path.state.hotRange = NodeRange::allOf(*callee.source);
}

/// The forms of `new` and `delete` that the program leaves to the library call those that it
/// defines.
const Routine* usersOperator(ExecutionContext& path, const Routine* callee) {
  static const std::map<std::string_view, std::string_view> simpler{
      {"_Znam", "_Znwm"}, {"_ZdaPv", "_ZdlPv"}, {"_ZdlPvm", "_ZdlPv"}, {"_ZdaPvm", "_ZdaPv"}};
  const auto& functions = path.program.functions;
  if (callee->source->hasSource()) return callee;
  for (auto next = simpler.find(callee->source->linkName); next != simpler.end();
       next = simpler.find(next->second))
    if (const auto own = std::ranges::find(functions, next->second, &ir::Function::linkName);
        own != functions.end() && own->hasSource())
      return &path.image().routine(ir::FunctionId(own - functions.begin()));
  return callee;
}

Value inputFunctionResult(ExecutionContext& path, const ir::Function& function) {
  // Those of C++ are named by their symbols.
  if (std::ranges::count(path.options().input.functions, function.name) == 0) {
    const bool isNarrowEngine =
        function.linkName.find("mersenne_twister_engineImLm32E") != std::string::npos;
    const unsigned bits = function.result.type.bits;
    return Value::of(
        takeResult(path, function.linkName, isNarrowEngine ? 32 : bits).resize(bits).expr());
  }
  const ir::Type type = path.frame().node().type;
  if (type.kind == ir::Type::Void) return takeResult(path, function.name, 1), Value{};
  // Only 0 and 1 are values of a `_Bool`.
  const unsigned width = function.result.isBoolean ? 1 : type.bits;
  return Value::of(takeResult(path, function.name, width).resize(type.bits).expr());
}

} // namespace

void call(ExecutionContext& path) {
  const Frame& frame = path.frame();
  const ir::Call& call = frame.call();
  const Routine* callee = call.callee != ir::none
                              ? &path.image().routine(call.callee)
                              : resolvePointer(path, frame.registers[call.pointer]);
  if (callee && path.program.replacesNew) callee = usersOperator(path, callee);
  if (callee && callee->source->hasSource() && !callee->returnsInput) return enter(path, *callee);

  const size_t counter = frame.callCounter();
  const bool wasCounted = frame.callsBack;
  const size_t depth = path.state.frames.size();
  std::optional<Value> result;
  if (callee && callee->returnsInput)
    result = inputFunctionResult(path, *callee->source);
  else if (callee && callee->library)
    result = applyModel(path, *callee);
  if (!result) return path.native().call(path, callee);
  if (!wasCounted) path.state.replayLog.visits.increment(counter);
  // A model that has called back is not done yet. One that has jumped out finishes another call.
  if (path.state.frames.size() <= depth && !std::exchange(path.frame().hasLanded, false))
    finishCall(path, *result);
}

void callBack(ExecutionContext& path, const Routine& callee, std::span<const Value> pointers) {
  path.frame().callsBack = true;
  const Frame& frame = pushFrame(path, callee);
  const auto& parameters = callee.source->parameters;
  for (size_t i = 0; i < parameters.size(); ++i)
    path.state.memory.store(frame.localAddresses[parameters[i].local], sizeof(void*), pointers[i]);
}

void finishCall(ExecutionContext& path, const Value& result, ir::Register returned) {
  Frame& frame = path.frame();
  if (frame.node().result != ir::none) {
    frame.registers[frame.node().result] = result;
    path.note({.kind = returned == ir::none ? TraceEvent::Define : TraceEvent::Return,
               .operand = frame.node().result,
               .returned = returned,
               .value = result});
  }
  frame.awaits = Frame::Awaits::Nothing;
  frame.callsBack = false;
  ++frame.pc;
}

void returnFromFunction(ExecutionContext& path, const Value& result) {
  checkStackFits(path);
  const auto& frames = path.state.frames;
  if (frames.size() == 1 || frames[frames.size() - 2]->awaits != Frame::Awaits::Nothing)
    return path.native().returnFromFunction(path, result);

  const Frame& caller = *frames[frames.size() - 2];
  const ir::Call& call = caller.call();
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
                     .operand = call.resultAddress});

  const uint64_t target =
      *settledRegion(path, caller.registers[call.resultAddress], size, Access::Write).address();
  Memory& memory = path.state.memory;
  memory.copy(inTransit, *settledRegion(path, result, size, Access::Read).address(), size);
  popFrame(path);
  memory.copy(target, inTransit, size, Prediction::Loose);
  memory.forget(inTransit, size);
  finishCall(path, {});
}

void startVariadic(ExecutionContext& path, const Value& list) {
  const Frame& frame = path.frame();
  if (frame.ranNatively) throw NeedsNativeRun{"`va_start` in a frame that native code made"};
  // The real list is the process's business. Ours is a cursor in its first word.
  store(path, list, pointerType, Value::startOf({ObjectId::Arguments, frame.serial}));
}

Value nextVariadic(ExecutionContext& path, const Value& list) {
  Value cursor = load(path, list, pointerType);
  const Frame* owner = cursor.object.kind() == ObjectId::Arguments
                           ? path.findFrame(cursor.object.number())
                           : nullptr;
  if (!owner) throw NeedsNativeRun{"`va_arg` on a list that native code made"};
  if (cursor.bits >= owner->variadicArguments.size())
    path.abandon(Incompleteness::Unsupported, "`va_arg` takes more arguments than were passed");
  const Frame& caller = *path.state.frames[*path.state.indexOfFrame(owner->serial) - 1];
  const ir::Call& call = caller.call();
  const ir::Type passed =
      call.arguments[owner->function().parameters.size() + cursor.bits].passing.type;
  const ir::Node& node = path.frame().node();
  const Value argument = owner->variadicArguments[cursor.bits++];
  const Value result =
      node.op == ir::Op::VaArg ? coerce(path, argument, passed, node.type) : argument;
  store(path, list, pointerType, cursor);
  return result;
}

void exitUnlessProcessIsNeeded(ExecutionContext& path, const Value& status, bool runsHandlers) {
  checkStackFits(path);
  if (runsHandlers && !path.image().hasExitHandlers)
    checkForLeaks(path, path.frame().node().op == ir::Op::Return ? Stack::Gone : Stack::Alive);
  if ((runsHandlers && path.image().hasExitHandlers) || path.options().verify ||
      path.options().stops == Stops::Every || path.state.modelToCheck || path.state.coversNewBranch)
    return;
  if (status.indeterminate || path.evaluate(path.isUnset(status))) throw Ending{Ending::Exited};
  throw Ending{Ending::Exited, static_cast<int>(path.evaluate(status) & 0xff)};
}

} // namespace breakpath::interp
