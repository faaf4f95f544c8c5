#include "interp/native/native_run.h"

#include "interp/models/cpp/exceptions.h"
#include "interp/native/binding.h"
#include "interp/native/deep_stack.h"
#include "interp/native/exposure.h"
#include "interp/native/native_call.h"
#include "interp/native/native_end.h"
#include "interp/native/native_reads.h"
#include "interp/native/reconcile.h"
#include "interp/native/synchronize.h"
#include "interp/semantics/control/frames.h"
#include "interp/semantics/memory/sources.h"
#include "interp/semantics/memory/unset.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

using debugger::Address;
using debugger::NativeFrame;
using debugger::Stop;
using Awaits = Frame::Awaits;

const Frame* waitingFrame(const NativeContext& context) {
  return context.state.frames.empty() ? nullptr : &*context.state.frames.back();
}

/// Where the process comes back to the interpreter other than at a statement, and with what stack.
std::optional<std::pair<Address, Address>> awaitedReturn(const Frame* frame) {
  if (!frame) return std::nullopt;
  if (frame->awaits != Awaits::CallResult) return {{frame->returnAddress, frame->native->cfa}};
  return {{frame->returnFromCall, frame->spAtCall}};
}

void reportUnchecked(NativeContext& context, const Plan& plan) {
  const auto report = [&](ir::StatementId statement) {
    // What the library does is the doing of the user's statement that calls it.
    const auto isLibrary = [&](ir::FunctionId id) {
      return context.program.functions[id].isLibrary && context.program.functions[id].hasSource();
    };
    if (!isLibrary(context.program.statements[statement].function) &&
        (context.breakpoints.needsChecking(statement) ||
         std::ranges::any_of(context.image().analysis.calleesOf(statement), isLibrary)))
      context.controller.leftUnchecked(statement);
    context.coverage().mark(statement, CoverageMarks::Native);
    if (context.options().notesStatements) context.state.nativeStatements.increment(statement);
  };
  if (const Frame* frame = waitingFrame(context); frame && frame->awaits == Awaits::Exit)
    std::ranges::for_each(context.image().statementsIn(*frame->routine, frame->delegated), report);
  std::ranges::for_each(plan.unwatched, report);
  for (const ir::FunctionId function : plan.functions) {
    const ir::Function& source = context.program.functions[function];
    for (auto id = source.firstStatement; id < source.endStatement; ++id) report(id);
  }
}

/// The process may have changed locals that we cannot find, so our copies of them are void.
void forgetLocalsWithoutSlot(NativeContext& context) {
  const Frame* frame = waitingFrame(context);
  if (!frame || frame->awaits == Awaits::CallResult) return;
  for (ir::LocalId local{}; local < frame->localAddresses.size(); ++local) {
    const ir::Local& declared = frame->function().locals[local];
    const uint64_t address = frame->localAddresses[local];
    // Input in such a local was concretized if the process was to touch it.
    const ir::Statement& current = context.program.statements[frame->statement];
    const bool isExtended =
        frame->function().isCpp && declared.addressTaken && declared.scopeBegin < current.begin;
    if (!isReal(address) && (!declared.name.empty() || isExtended) &&
        std::ranges::none_of(context.state.memory.shadows(address, declared.size),
                             [](const Shadow& shadow) { return shadow.value.isSymbolic(); }))
      context.state.memory.forget(address, declared.size);
  }
}

/// The frames with source that the process has made since the waiting one, outermost first. Ends
/// those of the path that the process has left by a `longjmp` or an exception.
std::vector<NativeFrame> newNativeFrames(NativeContext& context) {
  debugger::Process& process = context.process;
  std::vector<NativeFrame> natives;
  const auto& frames = context.state.frames;
  const auto bound = std::find_if(frames.rbegin(), frames.rend(),
                                  [](const Cow<Frame>& each) { return each->native.has_value(); });
  const Frame* waiting = bound == frames.rend() ? nullptr : &**bound;
  for (size_t limit = 8;; limit *= 8) {
    natives = process.backtrace(limit);
    if (natives.size() < limit || (waiting && natives.back().cfa >= waiting->native->cfa)) break;
  }
  const auto isAlive = [&](const Frame& frame) {
    return !frame.native || std::ranges::any_of(natives, [&](const NativeFrame& native) {
      return native.cfa == frame.native->cfa && frame.routine->code->range.contains(native.pc);
    });
  };
  const size_t depth = context.state.frames.size();
  while ((waiting = waitingFrame(context)) && (!isAlive(*waiting) || !waiting->routine->code))
    popFrame(context);
  if (context.program.hasCpp && context.state.frames.size() < depth &&
      symbolicMemory(context) != taint::SymbolicMemory{})
    context.markIncomplete(Incompleteness::Unsupported,
                           "an exception passed through destructors that ran natively");
  std::erase_if(natives, [&](const NativeFrame& native) {
    return (waiting && native.cfa >= waiting->native->cfa) ||
           !context.code.functionContaining(native.pc);
  });
  std::ranges::reverse(natives);
  return natives;
}

void placeAt(NativeContext& context, Frame& frame, ir::StatementId statement) {
  frame.statement = statement;
  frame.pc = context.program.statements[statement].begin;
}

void adoptFrames(NativeContext& context, ir::StatementId reached) {
  const Routine& routine = context.image().routineOf(reached);
  const debugger::Registers& registers = context.process.registers();
  const Address framePointer{registers[debugger::Gpr::Rbp]};
  const bool isPlain = routine.code->hasFramePointer && routine.code->cfaFollowsFramePointer;
  const Frame* waiting = waitingFrame(context);
  if (waiting && waiting->routine == &routine && routine.code->hasFramePointer &&
      waiting->native->framePointer == framePointer)
    return;
  // Where every way in has a breakpoint, no frame with source can lie in between.
  const bool isOnlyNewFrame = isPlain && reached == routine.source->firstStatement &&
                              (!waiting || (waiting->awaits == Awaits::CallResult &&
                                            context.breakpoints.stopsAtCallbacks(*waiting)));
  if (waiting) ++context.frame().callbacks;
  const std::vector<NativeFrame> natives =
      isOnlyNewFrame ? std::vector<NativeFrame>{{registers.pc(), registers.sp(), framePointer,
                                                 framePointer + 16}}
                     : newNativeFrames(context);
  for (const NativeFrame& native : natives) {
    Frame& frame =
        pushFrame(context, context.image().routine(*context.code.functionContaining(native.pc)));
    const auto statement = context.code.statementContaining({native.pc.value - 1});
    placeAt(context, frame, statement.value_or(frame.statement));
    frame.awaits = Awaits::NextStatement;
    frame.ranNatively = true;
    bindFrame(context, frame, native);
  }
  if (context.state.frames.empty() || context.frame().routine != &routine)
    context.abandon(Incompleteness::Unsupported, "the stack of the process cannot be unwound");
}

void takeOverAt(NativeContext& context, ir::StatementId statement) {
  const Routine& routine = context.image().routineOf(statement);
  const bool isEntry = statement == routine.source->firstStatement;
  if (isEntry && routine.code->body != routine.code->range.begin) {
    context.replayer.depart();
    expectArrival(context, context.process.runTo({routine.code->body}, 1));
    addSegment(context, {routine.code->body}, 1, Event::FunctionBody);
  }
  const size_t depth = context.state.frames.size();
  const bool wasInCall = depth > 0 && context.frame().awaits == Awaits::CallResult;
  adoptFrames(context, statement);
  Frame& frame = context.frame();
  // Native code has thrown, and this frame has caught.
  if (context.program.hasCpp &&
      (context.state.frames.size() < depth || (wasInCall && context.state.frames.size() == depth)))
    forgetExceptions(context);
  // A loop that a site interrupts is expensive to run natively, and the more expensive the more
  // often.
  if (frame.awaits == Awaits::Exit &&
      frame.delegated.contains(context.program.statements[statement].begin))
    context.history.loopBudgets[{routine.id, frame.delegated.begin}] *= 2;
  placeAt(context, frame, statement);
  frame.awaits = Awaits::Nothing;
  frame.statementIsUnwatched = false;
  frame.lastAnchor =
      context.state.replayLog.lastAnchor = {statement, 0, context.state.replayLog.segment->number};
  reconcile(context, After::NativeRun);
  endIfStackIsSmashed(context);
  if (isEntry && routine.isResumable) markLocalsUndefined(context, frame);
  keepResumePoint(context);
  context.coverage().mark(statement, CoverageMarks::Interpreted);
  if (context.options().notesStatements) context.state.statements.increment(statement);
  // The process is at this visit of the statement, so it is not counted.
  ++frame.pc;
}

void takeOverAfterReturn(NativeContext& context) {
  if (context.frame().awaits != Awaits::CallResult) popFrame(context);
  reconcile(context, After::NativeRun);
  endIfStackIsSmashed(context);
  const Frame* frame = waitingFrame(context);
  const bool resumes = frame && (frame->awaits == Awaits::Nothing ||
                                 (frame->awaits == Awaits::CallResult &&
                                  context.process.registers().sp() == frame->spAtCall));
  if (!resumes) return;
  keepResumePoint(context);
  takeNativeResult(context);
}

/// A site deep in a recursion that the process ran has made us adopt all its frames.
void giveBackRecursion(NativeContext& context) {
  const Frame* waiting = waitingFrame(context);
  if (!waiting || waiting->awaits != Awaits::NextStatement || waiting->statementIsUnwatched ||
      !waiting->routine->isResumable)
    return;
  Breakpoints& breakpoints = context.breakpoints;
  const taint::SymbolicMemory symbolic = symbolicMemory(context);
  const Plan plan = breakpoints.planFor(waiting, symbolic);
  runRecursionNatively(context, plan, breakpoints.activeFor(symbolic));
}

/// One run, from one set of breakpoints.
void runOnce(NativeContext& context) {
  giveBackRecursion(context);
  const Frame* waiting = waitingFrame(context);
  Plan plan = context.breakpoints.planFor(waiting, symbolicMemory(context));
  if (context.program.hasCpp) {
    for (const Cow<Frame>& frame : context.state.frames)
      context.breakpoints.stopInHandlers(plan, *frame);
    // The process may enter and leave handlers.
    if (waiting && waiting->awaits != Awaits::CallResult &&
        (!waiting->function().handlers.empty() ||
         context.program.statements[waiting->statement].isImplicit))
      forgetExceptions(context);
  }
  concretizeTouched(context, plan.unwatched, "a value that a statement without a breakpoint uses");
  if (plan.isBlind)
    context.markIncomplete(Incompleteness::Unsupported,
                           context.program.hasCpp
                               ? "inlined or library code that input may reach ran natively"
                               : "inlined code that input may reach ran natively");
  reportUnchecked(context, plan);
  if (context.options().checks.uninitializedRead) assumeSetNatively(context);
  noteNativeRun(context, plan);
  expectArrival(context, context.replayer.resume(context.state, Start::Nearest));
  forgetLocalsWithoutSlot(context);

  const auto awaited = awaitedReturn(waiting);
  std::vector<Address> breakpoints;
  breakpoints.reserve(plan.stops.size() + 1);
  for (const auto& [address, statement] : plan.stops) breakpoints.push_back(address);
  if (awaited && !plan.stops.contains(awaited->first)) breakpoints.push_back(awaited->first);

  const auto beginCatch =
      plan.unwatchedInHandlers.empty() ? std::nullopt : context.code.variable("__cxa_begin_catch");
  if (beginCatch) breakpoints.push_back(beginCatch->begin);

  // A return may have come back to the very instruction that a statement starts with.
  const Segment& last = *context.state.replayLog.segment;
  if (last.event == Event::Return && plan.stops.contains(last.anchor.address)) {
    const Address here = last.anchor.address;
    addSegment(context, {here}, 0, Event::Statement);
    return takeOverAt(context, plan.stops.at(here));
  }
  context.replayer.depart();
  // What the process took while it been synchronized, models have seen.
  context.process.takeUsedSources();
  context.process.takeLookAtInput();
  for (uint64_t returns = 0;;) {
    const Stop stop = context.process.runToAny(breakpoints);
    adoptSourceProgress(context);
    for (const std::string& refusal : context.process.takeRefusals())
      context.markIncomplete(Incompleteness::Unsupported,
                             fmt::format("the program was kept from `{}`", refusal));
    if (stop.reason != Stop::Arrived) endWithProcess(context, stop);
    const debugger::Registers& registers = context.process.registers();
    const Address pc = registers.pc();
    if (beginCatch && pc == beginCatch->begin) {
      concretizeTouched(context, plan.unwatchedInHandlers,
                        "a value that a handler without a breakpoint uses");
      reportUnchecked(context, {.unwatched = plan.unwatchedInHandlers});
    }
    const bool isReturn = awaited && pc == awaited->first;
    returns += isReturn;
    if (isReturn && registers.sp() >= awaited->second) {
      addSegment(context, {pc}, returns, Event::Return);
      return takeOverAfterReturn(context);
    }
    if (const auto site = plan.stops.find(pc); site != plan.stops.end()) {
      addSegment(context, {pc}, isReturn ? returns : 1, Event::Statement);
      return takeOverAt(context, site->second);
    }
  }
}

} // namespace

void runNatively(NativeContext& context) {
  while (context.state.frames.empty() || context.state.frames.back()->awaits != Awaits::Nothing)
    runOnce(context);
}

} // namespace breakpath::interp
