// Running the process until the interpreter has something to do, and taking its frames over.
#include "interp/models/cpp/exceptions.h"
#include "interp/native/arguments.h"
#include "interp/native/binding.h"
#include "interp/native/deep_stack.h"
#include "interp/native/exposure.h"
#include "interp/native/native_call.h"
#include "interp/native/native_end.h"
#include "interp/native/native_reads.h"
#include "interp/native/process_bridge.h"
#include "interp/native/reconcile.h"
#include "interp/native/synchronize.h"
#include "interp/native/unreadable.h"
#include "interp/semantics/context/library_state.h"
#include "interp/semantics/control/frames.h"
#include "interp/semantics/memory/launch_strings.h"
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

const Frame* waitingFrame(const NativeContext& path) {
  return path.state.frames.empty() ? nullptr : &*path.state.frames.back();
}

/// Where the process comes back to the interpreter other than at a statement, and with what stack.
std::optional<std::pair<Address, Address>> awaitedReturn(const Frame* frame) {
  if (!frame) return std::nullopt;
  if (frame->awaits != Awaits::CallResult) return {{frame->returnAddress, frame->native->cfa}};
  return {{frame->returnFromCall, frame->spAtCall}};
}

void reportUnchecked(NativeContext& path, const ir::Place& place, std::string message) {
  path.controller.incomplete(
      {Incompleteness::Unchecked, std::move(message), locate(path.program, place)});
}

void reportUnseenInitializers(NativeContext& path) {
  for (const ir::Function& function : path.program.functions)
    if (function.runsUnseen)
      reportUnchecked(path, function.place, "this initializer ran natively, with no check");
}

void reportNativeStatements(NativeContext& path, const Plan& plan) {
  const Frame* waiting = waitingFrame(path);
  const bool isLoop = waiting && waiting->awaits == Awaits::Exit && !waiting->isCleared &&
                      !path.history.uncheckedRanges.empty();
  for (const ir::StatementId statement : plan.unchecked)
    reportUnchecked(path, path.program.statements[statement].place,
                    isLoop ? "accesses that could not be proved ran natively, past --access-budget"
                           : "this statement ran natively, and its accesses were not checked");

  const auto report = [&](ir::StatementId statement) {
    path.coverage().mark(statement, CoverageMarks::Native);
    if (path.options().notesStatements) path.state.nativeStatements.increment(statement);
  };
  if (waiting && waiting->awaits == Awaits::Exit)
    std::ranges::for_each(path.image().statementsIn(*waiting->routine, waiting->delegated), report);
  std::ranges::for_each(plan.unwatched, report);
  for (const ir::FunctionId function : plan.functions) {
    const ir::Function& source = path.program.functions[function];
    for (auto id = source.firstStatement; id < source.endStatement; ++id) report(id);
  }
}

/// The process may have changed locals that we cannot find, so our copies of them are void.
void forgetLocalsWithoutSlot(NativeContext& path) {
  const Frame* frame = waitingFrame(path);
  if (!frame || frame->awaits == Awaits::CallResult) return;
  for (ir::LocalId local{}; local < frame->localAddresses.size(); ++local) {
    const ir::Local& declared = frame->function().locals[local];
    const uint64_t address = frame->localAddresses[local];
    // Input in such a local was concretized if the process was to touch it.
    const ir::Statement& current = path.program.statements[frame->statement];
    const bool isExtended =
        frame->function().isCpp && declared.addressTaken && declared.scopeBegin < current.begin;
    if (!isReal(address) && (!declared.name.empty() || isExtended) &&
        !path.state.memory.holdsInput(address, declared.size))
      path.state.memory.forget(address, declared.size);
  }
}

/// The frames with source that the process has made since the waiting one, outermost first. Ends
/// those of the path that the process has left by a `longjmp` or an exception.
std::vector<NativeFrame> newNativeFrames(NativeContext& path) {
  debugger::Process& process = path.process;
  std::vector<NativeFrame> natives;
  const auto& frames = path.state.frames;
  const auto bound = std::find_if(frames.rbegin(), frames.rend(),
                                  [](const Cow<Frame>& each) { return each->native.has_value(); });
  const Frame* waiting = bound == frames.rend() ? nullptr : &**bound;
  for (size_t limit = 8;; limit *= 8) {
    natives = process.backtrace(limit);
    if (natives.size() < limit || (waiting && natives.back().cfa >= waiting->native->cfa)) break;
  }
  const auto isAlive = [&](const Frame& frame) {
    return !frame.native || std::ranges::any_of(natives, [&](const NativeFrame& native) {
      return native.cfa == frame.native->cfa &&
             frame.routine->code->range.contains(path.codeOf(native));
    });
  };
  const size_t depth = path.state.frames.size();
  while ((waiting = waitingFrame(path)) && (!isAlive(*waiting) || !waiting->routine->code))
    popFrame(path);
  if (path.program.hasCpp && path.state.frames.size() < depth &&
      symbolicMemory(path) != taint::SymbolicMemory{})
    path.markIncomplete(Incompleteness::Unsupported,
                        "an exception passed through destructors that ran natively");
  std::erase_if(natives, [&](const NativeFrame& native) {
    return (waiting && native.cfa >= waiting->native->cfa) ||
           !path.code.functionContaining(path.codeOf(native));
  });
  std::ranges::reverse(natives);
  return natives;
}

void placeAt(NativeContext& path, Frame& frame, ir::StatementId statement) {
  frame.statement = statement;
  frame.pc = path.program.statements[statement].begin;
}

void adoptFrames(NativeContext& path, ir::StatementId reached) {
  const Routine& routine = path.image().routineOf(reached);
  const debugger::Registers& registers = path.process.registers();
  const Address framePointer{registers[debugger::Gpr::Rbp]};
  const bool isPlain = routine.code->hasFramePointer && routine.code->cfaFollowsFramePointer;
  const Frame* waiting = waitingFrame(path);
  if (waiting && waiting->routine == &routine && routine.code->hasFramePointer &&
      waiting->native->framePointer == framePointer)
    return;
  // Where every way in has a breakpoint, no frame with source can lie in between.
  const bool isOnlyNewFrame = isPlain && reached == routine.source->firstStatement &&
                              (!waiting || (waiting->awaits == Awaits::CallResult &&
                                            path.breakpoints.stopsAtCallbacks(*waiting)));
  if (waiting) ++path.frame().callbacks;
  const std::vector<NativeFrame> natives =
      isOnlyNewFrame ? std::vector<NativeFrame>{{registers.pc(), registers.sp(), framePointer,
                                                 framePointer + 16}}
                     : newNativeFrames(path);
  for (const NativeFrame& native : natives) {
    Frame& frame =
        pushFrame(path, path.image().routine(*path.code.functionContaining(path.codeOf(native))));
    const auto statement = path.code.statementContaining({native.pc.value - 1});
    placeAt(path, frame, statement.value_or(frame.statement));
    frame.awaits = Awaits::NextStatement;
    frame.ranNatively = true;
    bindFrame(path, frame, native);
  }
  if (path.state.frames.empty() || path.frame().routine != &routine)
    path.abandon(Incompleteness::Unsupported, "the stack of the process cannot be unwound");
}

void takeOverAt(NativeContext& path, ir::StatementId statement) {
  const Routine& routine = path.image().routineOf(statement);
  const bool isEntry = statement == routine.source->firstStatement;
  if (isEntry && routine.code->body != routine.code->range.begin) {
    path.replayer.depart();
    expectArrival(path, path.process.runTo({routine.code->body}, 1));
    addSegment(path, {routine.code->body}, 1, Event::FunctionBody);
  }
  const size_t depth = path.state.frames.size();
  const bool wasInCall = depth > 0 && path.frame().awaits == Awaits::CallResult;
  adoptFrames(path, statement);
  Frame& frame = path.frame();
  // Native code has thrown, and this frame has caught.
  if (path.program.hasCpp &&
      (path.state.frames.size() < depth || (wasInCall && path.state.frames.size() == depth))) {
    forgetExceptions(path);
    // On the way it has run code that no argument of the call leads to.
    path.state.memory.markSet(0, literalStart);
  }
  // A loop that a site interrupts is expensive to run natively, and the more expensive the more
  // often.
  if (frame.awaits == Awaits::Exit &&
      frame.delegated.contains(path.program.statements[statement].begin))
    path.history.loopBudgets[{routine.id, frame.delegated.begin}] *= 2;
  placeAt(path, frame, statement);
  frame.awaits = Awaits::Nothing;
  frame.statementIsUnwatched = frame.isCleared = false;
  frame.lastAnchor =
      path.state.replayLog.lastAnchor = {statement, 0, path.state.replayLog.segment->number};
  reconcile(path, After::NativeRun);
  endIfStackIsSmashed(path);
  if (isEntry && routine.isResumable) markLocalsUndefined(path, frame);
  if (isEntry && path.state.frames.size() == 1 && routine.source->name == "main")
    makeArgumentCountInput(path);
  keepResumePoint(path);
  path.coverage().mark(statement, CoverageMarks::Interpreted);
  if (path.options().notesStatements) path.state.statements.increment(statement);
  // The process is at this visit of the statement, so it is not counted.
  ++frame.pc;
}

void takeOverAfterReturn(NativeContext& path) {
  if (path.frame().awaits != Awaits::CallResult)
    popFrame(path);
  else
    forgetOverwritten(path);
  reconcile(path, After::NativeRun);
  endIfStackIsSmashed(path);
  const Frame* frame = waitingFrame(path);
  const bool resumes =
      frame &&
      (frame->awaits == Awaits::Nothing ||
       (frame->awaits == Awaits::CallResult && path.process.registers().sp() == frame->spAtCall));
  if (!resumes) return;
  keepResumePoint(path);
  takeNativeResult(path);
}

/// A site deep in a recursion that the process ran has made us adopt all its frames.
void giveBackRecursion(NativeContext& path) {
  const Frame* waiting = waitingFrame(path);
  if (!waiting || waiting->awaits != Awaits::NextStatement || waiting->statementIsUnwatched ||
      !waiting->routine->isResumable)
    return;
  Breakpoints& breakpoints = path.breakpoints;
  const taint::SymbolicMemory symbolic = symbolicMemory(path);
  const Plan plan = breakpoints.planFor(waiting, symbolic);
  runRecursionNatively(path, plan, breakpoints.activeFor(symbolic));
}

/// glibc asks a daemon first, and reads the same from files if it finds none.
bool isLookingUpAccount(const NativeContext& path) {
  const Frame* frame = waitingFrame(path);
  const ir::Function* callee = frame ? frame->namedCallee(path.program) : nullptr;
  return callee && !callee->hasSource() &&
         std::ranges::any_of(std::array{"getpw", "getgr", "getlogin"}, [&](const char* start) {
           return callee->linkName.starts_with(start);
         });
}

/// One run, from one set of breakpoints.
void runOnce(NativeContext& path) {
  giveBackRecursion(path);
  if (waitingFrame(path) && path.frame().awaits != Awaits::CallResult)
    path.frame().wasDelegated = true;
  const Frame* waiting = waitingFrame(path);
  Plan plan = path.breakpoints.planFor(waiting, symbolicMemory(path));
  if (path.program.hasCpp) {
    for (const Cow<Frame>& frame : path.state.frames) path.breakpoints.stopInHandlers(plan, *frame);
    // The process may enter and leave handlers.
    if (waiting && waiting->awaits != Awaits::CallResult &&
        (!waiting->function().handlers.empty() ||
         path.program.statements[waiting->statement].isImplicit))
      forgetExceptions(path);
  }
  concretizeTouched(path, plan.unwatched, "a value that a statement without a breakpoint uses");
  if (plan.isBlind)
    path.markIncomplete(Incompleteness::Unsupported,
                        path.program.hasCpp
                            ? "inlined or library code that input may reach ran natively"
                            : "inlined code that input may reach ran natively");
  reportNativeStatements(path, plan);
  if (path.state.replayLog.segment->number == 0) reportUnseenInitializers(path);
  path.history.unsetBeforeCall = assumeSetNatively(path, plan.unwatched);
  path.history.beforeCall = path.state.memory.sharedCheckpoint();
  // The binary's vectors do not tell their sizes.
  if (path.program.hasCpp && waiting &&
      (waiting->awaits != Awaits::CallResult || !plan.functions.empty()))
    path.state.memory.forget(Note::area(Note::UsedBytes),
                             Note::area(Note::UsedBytes, 1) - Note::area(Note::UsedBytes));
  noteNativeRun(path, plan);
  expectArrival(path, path.replayer.resume(path.state, Start::Nearest));
  forgetLocalsWithoutSlot(path);

  const auto awaited = awaitedReturn(waiting);
  std::vector<Address> breakpoints;
  breakpoints.reserve(plan.stops.size() + 1);
  for (const auto& [address, statement] : plan.stops) breakpoints.push_back(address);
  if (awaited && !plan.stops.contains(awaited->first)) breakpoints.push_back(awaited->first);

  const auto beginCatch =
      plan.unwatchedInHandlers.empty() ? std::nullopt : path.code.variable("__cxa_begin_catch");
  if (beginCatch) breakpoints.push_back(beginCatch->begin);

  // A return may have come back to the very instruction that a statement starts with.
  const Segment& last = *path.state.replayLog.segment;
  if (last.event == Event::Return && plan.stops.contains(last.anchor.address)) {
    const Address here = last.anchor.address;
    addSegment(path, {here}, 0, Event::Statement);
    return takeOverAt(path, plan.stops.at(here));
  }
  UnreadableWatch unreadable(path, breakpoints);
  path.replayer.depart();
  // What the process took while it was being synchronized, models have seen.
  path.process.takeUsedSources();
  path.process.takeLookAtInput();
  path.process.takeSeenOwnFiles();
  path.process.takeWrittenOwnFiles();
  path.process.takeWantedFile();
  for (uint64_t returns = 0;;) {
    const Stop stop = path.process.runToAny(breakpoints);
    adoptSourceProgress(path, stop.reason == Stop::Exited);
    noteWantedFile(path);
    for (const std::string& refusal : path.process.takeRefusals()) {
      if (isLookingUpAccount(path)) continue;
      path.state.wasRefused = true;
      path.markIncomplete(Incompleteness::Unsupported,
                          fmt::format("the program was kept from `{}`", refusal));
    }
    if (stop.reason != Stop::Arrived) endWithProcess(path, stop);
    const debugger::Registers& registers = path.process.registers();
    const Address pc = registers.pc();
    unreadable.arrivedAt(pc);
    if (beginCatch && pc == beginCatch->begin) {
      concretizeTouched(path, plan.unwatchedInHandlers,
                        "a value that a handler without a breakpoint uses");
      Plan handlers{.unwatched = plan.unwatchedInHandlers};
      std::ranges::copy_if(
          handlers.unwatched, std::back_inserter(handlers.unchecked),
          [&](ir::StatementId each) { return path.breakpoints.isUnchecked(each); });
      reportNativeStatements(path, handlers);
    }
    const bool isReturn = awaited && pc == awaited->first;
    returns += isReturn;
    if (isReturn && registers.sp() >= awaited->second) {
      addSegment(path, {pc}, returns, Event::Return);
      return takeOverAfterReturn(path);
    }
    if (const auto site = plan.stops.find(pc); site != plan.stops.end()) {
      addSegment(path, {pc}, isReturn ? returns : 1, Event::Statement);
      return takeOverAt(path, site->second);
    }
  }
}

} // namespace

void ProcessBridge::run(ExecutionContext& plain) {
  NativeContext path = withProcess(plain);
  while (path.state.frames.empty() || path.state.frames.back()->awaits != Awaits::Nothing)
    runOnce(path);
}

} // namespace breakpath::interp
