#include "interp/native/synchronize.h"

#include "interp/native/binding.h"
#include "interp/native/native_end.h"
#include "interp/native/process_bridge.h"
#include "interp/native/reconcile.h"
#include "interp/semantics/control/calls.h"
#include "interp/semantics/control/control.h"
#include "interp/semantics/control/frames.h"
#include "interp/semantics/control/self_check.h"
#include "interp/semantics/values/objects.h"

namespace breakpath::interp {
namespace {

using debugger::Anchor;
using debugger::Stop;

/// The process may rest at the very address of an event that the interpreter counted afterwards, as
/// when a call returns to the first instruction of the next statement.
uint64_t visitsToGo(const ReplayLog& replayLog, Anchor anchor, uint64_t counted, Event event) {
  const Segment& segment = *replayLog.segment;
  return counted -
         (counted > 0 && segment.anchor.address == anchor.address && segment.event < event);
}

Stop runOn(NativeContext& path, Anchor anchor, uint64_t visits, Start start) {
  Stop stop = path.replayer.resume(path.state, start);
  if (stop.reason != Stop::Arrived || visits == 0) return stop;
  path.replayer.depart();
  return path.process.runTo(anchor, visits);
}

uint64_t visitsToGo(NativeContext& path, const ExecutionPoint& point) {
  const ReplayLog& replayLog = path.state.replayLog;
  if (point.statement == ir::none || point.segment != replayLog.segment->number) return 0;
  const Anchor anchor = *path.image().routineOf(point.statement).anchorOf(point.statement);
  return visitsToGo(replayLog, anchor, point.visit, Event::Statement);
}

uint64_t visitsToGo(NativeContext& path, const debugger::CallInstruction& instruction) {
  const ReplayLog& replayLog = path.state.replayLog;
  return visitsToGo(replayLog, instruction.anchor, replayLog.visits[path.frame().callCounter()] + 1,
                    Event::Call);
}

void noteMismatch(NativeContext& path, const std::optional<std::string>& mismatch,
                  const std::optional<ir::Place>& place) {
  if (mismatch)
    path.controller.incomplete(
        {Incompleteness::Divergence,
         "the process and the interpreter differ in " + *mismatch + suspectedModel(path),
         place ? std::optional(locate(path.program, *place)) : std::nullopt});
}

void noteMismatch(NativeContext& path, const std::optional<std::string>& mismatch) {
  noteMismatch(path, mismatch, path.place());
}

void compareAtCall(NativeContext& path) {
  const std::optional<std::string> wrongArgument = reconcileArguments(path);
  const std::optional<std::string> wrongMemory = reconcile(path, After::Synchronizing);
  noteMismatch(path, wrongArgument ? wrongArgument : wrongMemory);
}

std::string awaitedCall(const NativeContext& path) {
  const ir::Function* callee =
      path.state.frames.empty() ? nullptr : path.state.frames.back()->namedCallee(path.program);
  return callee ? ", a call of `" + callee->name + "`" : "";
}

void expectSameStack(NativeContext& path) {
  if (!bindFrames(path))
    path.abandon(Incompleteness::Divergence,
                 "the process and the interpreter differ in their stacks");
}

void findBlockThroughHolder(NativeContext& path, const Block& block) {
  const ObjectId object(ObjectId::Block, block.serial);
  const Block::Holder holder = *block.holder;
  const uint64_t slot = path.findFrame(block.frame)->localAddresses[holder.local];
  expectArrival(path, reachPoint(path, holder.when, Start::Nearest));
  if (const auto pointer = path.read(slot)) bindObject(path, object, *pointer - holder.offset);
}

} // namespace

Stop reachPoint(NativeContext& path, const ExecutionPoint& point, Start start) {
  const uint64_t visits = visitsToGo(path, point);
  if (visits == 0) return path.replayer.resume(path.state, start);
  const Routine& routine = path.image().routineOf(point.statement);
  Stop stop = runOn(path, *routine.anchorOf(point.statement), visits, start);
  const bool isInPrologue = point.statement == routine.source->firstStatement &&
                            routine.code->body != routine.code->range.begin;
  if (stop.reason != Stop::Arrived || !isInPrologue) return stop;
  return path.process.runTo({routine.code->body}, 1);
}

Stop reachCall(NativeContext& path, const debugger::CallInstruction& instruction, Start start) {
  return runOn(path, instruction.anchor, visitsToGo(path, instruction), start);
}

Stop reachCall(NativeContext& path, const debugger::CallInstruction& instruction, uint64_t visit,
               Start start) {
  const Anchor anchor = instruction.anchor;
  return runOn(path, anchor, visitsToGo(path.state.replayLog, anchor, visit, Event::Call), start);
}

const Frame& frameWithCode(const NativeContext& path) {
  auto frame = path.state.frames.rbegin();
  while (!(*frame)->routine->code) ++frame;
  return **frame;
}

const ExecutionPoint& innermostPoint(const NativeContext& path) {
  return frameWithCode(path).lastAnchor;
}

void addSegment(NativeContext& path, Anchor anchor, uint64_t visits, Event event) {
  ReplayLog& replayLog = path.state.replayLog;
  auto segment = std::make_shared<Segment>();
  segment->anchor = anchor;
  segment->visits = visits;
  segment->event = event;
  segment->number = replayLog.segment->number + 1;
  segment->previous = std::move(replayLog.segment);
  replayLog.segment = segment;
  replayLog.visits.clear();
  path.replayer.arrive(std::move(segment));
}

void expectArrival(NativeContext& path, const Stop& stop) {
  if (stop.reason == Stop::Arrived) return;
  // The interpreter makes no prediction of how much stack there is.
  if (stop.reason != Stop::Cancelled && stop.reason != Stop::Lost && stop.reason != Stop::Hung &&
      !isStackOverflow(path, stop))
    path.markIncomplete(Incompleteness::Divergence,
                        "the process ended before it reached this place" + awaitedCall(path) +
                            suspectedModel(path));
  if (stop.reason == Stop::Exited) throw Ending{Ending::Abandoned};
  endWithProcess(path, stop);
}

void synchronizeAtStatement(NativeContext& path) {
  const Frame& frame = path.frame();
  const uint64_t visits = visitsToGo(path, frame.lastAnchor);
  const Anchor anchor = *frame.routine->anchorOf(frame.statement);
  expectArrival(path, runOn(path, anchor, visits, Start::Nearest));
  addSegment(path, anchor, visits, Event::Statement);
  expectSameStack(path);
  noteMismatch(path, reconcile(path, After::Synchronizing));
  keepResumePoint(path);
}

void synchronizeAtCall(NativeContext& path, const debugger::CallInstruction& instruction) {
  prepareToSynchronize(path);
  const uint64_t visits = visitsToGo(path, instruction);
  expectArrival(path, runOn(path, instruction.anchor, visits, Start::Nearest));
  addSegment(path, instruction.anchor, visits, Event::Call);
  expectSameStack(path);
  compareAtCall(path);
}

debugger::Address synchronizeAtCallee(NativeContext& path, debugger::Address entry) {
  debugger::Process& process = path.process;
  path.inspectProcess();
  goToLastAnchor(path);
  path.replayer.depart();
  // A library may call it too, and so may calls that had a model. But the caller itself may be one
  // that the binary leaves to libstdc++.
  const bool isCallerInLibrary =
      path.code.isImported(path.frame().routine->id) && path.frame().call().callee == ir::none;
  uint64_t visits = 0;
  debugger::Address back;
  do {
    expectArrival(path, process.runTo({entry}, 1));
    ++visits;
    back = {path.read(process.registers().sp().value).value_or(0)};
  } while ((path.code.isSystemCode(back) && !isCallerInLibrary) || !hasPredictedArguments(path));
  addSegment(path, {entry}, visits, Event::Call);
  compareAtCall(path);
  return back;
}

void synchronizeAtReturn(NativeContext& path, const Value& result) {
  debugger::Process& process = path.process;
  const Frame& frame = path.frame();
  const debugger::Address address = frame.returnAddress;
  // Frames that the interpreter made may have returned to the same address, each at the cost of a
  // stop. Few do after the last anchor.
  if (path.code.functionContaining(address))
    goToLastAnchor(path);
  else
    expectArrival(path, path.replayer.resume(path.state, Start::Nearest));
  path.replayer.depart();
  uint64_t visits = 0;
  do {
    expectArrival(path, process.runTo({address}, 1));
    ++visits;
  } while (process.registers().sp() < frame.native->cfa);
  addSegment(path, {address}, visits, Event::Return);

  const ir::Type type = frame.function().result.type;
  if (type.kind == ir::Type::Integer && type.bits <= 64 && frame.node().a != ir::none &&
      !result.indeterminate && !result.isUnset &&
      path.evaluate(result) != truncated(process.registers()[debugger::Gpr::Rax], type.bits))
    noteMismatch(path, "the function's result");
  const std::optional<ir::Place> place = path.place();
  popFrame(path);
  noteMismatch(path, reconcile(path, After::Synchronizing), place);
}

void goToLastAnchor(NativeContext& path) {
  const ExecutionPoint point = path.state.replayLog.lastAnchor;
  const uint64_t visits = visitsToGo(path, point);
  if (visits == 0) return expectArrival(path, path.replayer.resume(path.state, Start::Nearest));
  const Anchor anchor = *path.image().routineOf(point.statement).anchorOf(point.statement);
  expectArrival(path, runOn(path, anchor, visits, Start::Nearest));
  addSegment(path, anchor, visits, Event::Statement);
}

void ProcessBridge::inspect(ExecutionContext& plain, ObjectId object) {
  NativeContext path = withProcess(plain);
  prepareToSynchronize(path);
  const bool isBlock = object.kind() == ObjectId::Block;
  if (object.kind() == ObjectId::Local) {
    const Routine& routine = *path.findFrame(object.number())->routine;
    const bool canBeFound = routine.code && routine.code->locals[object.local()];
    if (!canBeFound && isProvisional(path, object)) return;
  }
  const auto learnUndefined = [&] {
    path.state.memory.learnUndefined([&](uint64_t address, std::span<uint8_t> bytes) {
      return path.process.read({address}, bytes);
    });
  };
  expectArrival(path, reachPoint(path, innermostPoint(path), Start::Nearest));
  expectSameStack(path);
  bindThroughConstantLocals(path);
  learnUndefined();
  const Block* block = isBlock ? findBlock(path.state, object.number()) : nullptr;
  if (!block || !block->holder || isReal(block->address)) return;
  findBlockThroughHolder(path, *block);
  learnUndefined();
}

void ProcessBridge::synchronize(ExecutionContext& plain) {
  NativeContext path = withProcess(plain);
  synchronizeAtStatement(path);
}

bool ProcessBridge::bringProcess(ExecutionContext& plain, bool isWorthManyStops) {
  NativeContext path = withProcess(plain);
  const ExecutionPoint point = innermostPoint(path);
  if (!isWorthManyStops && point.statement != ir::none && isExpensiveToReach(path, point.statement))
    return false;
  const debugger::Stop stop = reachPoint(path, point, Start::Nearest);
  replayer_.depart();
  return stop.reason == debugger::Stop::Arrived;
}

} // namespace breakpath::interp
