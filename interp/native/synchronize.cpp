#include "interp/native/synchronize.h"

#include "interp/native/binding.h"
#include "interp/native/native_end.h"
#include "interp/native/reconcile.h"
#include "interp/semantics/control/calls.h"
#include "interp/semantics/control/frames.h"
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

Stop runOn(NativeContext& context, Anchor anchor, uint64_t visits, Start start) {
  Stop stop = context.replayer.resume(context.state, start);
  if (stop.reason != Stop::Arrived || visits == 0) return stop;
  context.replayer.depart();
  return context.process.runTo(anchor, visits);
}

uint64_t visitsToGo(NativeContext& context, const ExecutionPoint& point) {
  const ReplayLog& replayLog = context.state.replayLog;
  if (point.statement == ir::none || point.segment != replayLog.segment->number) return 0;
  const Anchor anchor = *context.image().routineOf(point.statement).anchorOf(point.statement);
  return visitsToGo(replayLog, anchor, point.visit, Event::Statement);
}

uint64_t visitsToGo(NativeContext& context, const debugger::CallInstruction& instruction) {
  const ReplayLog& replayLog = context.state.replayLog;
  return visitsToGo(replayLog, instruction.anchor,
                    replayLog.visits[context.frame().callCounter()] + 1, Event::Call);
}

void noteMismatch(NativeContext& context, const std::optional<std::string>& mismatch,
                  const std::optional<ir::Place>& place) {
  if (mismatch)
    context.controller.incomplete(
        {Incompleteness::Divergence, "the process and the interpreter differ in " + *mismatch,
         place ? std::optional(locate(context.program, *place)) : std::nullopt});
}

void noteMismatch(NativeContext& context, const std::optional<std::string>& mismatch) {
  noteMismatch(context, mismatch, context.place());
}

void expectSameStack(NativeContext& context) {
  if (!bindFrames(context))
    context.abandon(Incompleteness::Divergence,
                    "the process and the interpreter differ in their stacks");
}

void findBlockThroughHolder(NativeContext& context, const Block& block) {
  const ObjectId object(ObjectId::Block, block.serial);
  const Block::Holder holder = *block.holder;
  const uint64_t slot = context.findFrame(block.frame)->localAddresses[holder.local];
  expectArrival(context, reachPoint(context, holder.when, Start::Nearest));
  uint64_t pointer = 0;
  if (context.process.read({slot}, {reinterpret_cast<uint8_t*>(&pointer), sizeof pointer}))
    bindObject(context, object, pointer - holder.offset);
}

} // namespace

Stop reachPoint(NativeContext& context, const ExecutionPoint& point, Start start) {
  const uint64_t visits = visitsToGo(context, point);
  if (visits == 0) return context.replayer.resume(context.state, start);
  const Routine& routine = context.image().routineOf(point.statement);
  Stop stop = runOn(context, *routine.anchorOf(point.statement), visits, start);
  const bool isInPrologue = point.statement == routine.source->firstStatement &&
                            routine.code->body != routine.code->range.begin;
  if (stop.reason != Stop::Arrived || !isInPrologue) return stop;
  return context.process.runTo({routine.code->body}, 1);
}

Stop reachCall(NativeContext& context, const debugger::CallInstruction& instruction, Start start) {
  return runOn(context, instruction.anchor, visitsToGo(context, instruction), start);
}

Stop reachCall(NativeContext& context, const debugger::CallInstruction& instruction, uint64_t visit,
               Start start) {
  const Anchor anchor = instruction.anchor;
  return runOn(context, anchor, visitsToGo(context.state.replayLog, anchor, visit, Event::Call),
               start);
}

const ExecutionPoint& innermostPoint(const NativeContext& context) {
  auto frame = context.state.frames.rbegin();
  while (!(*frame)->routine->code) ++frame;
  return (*frame)->lastAnchor;
}

void addSegment(NativeContext& context, Anchor anchor, uint64_t visits, Event event) {
  ReplayLog& replayLog = context.state.replayLog;
  auto segment = std::make_shared<Segment>();
  segment->anchor = anchor;
  segment->visits = visits;
  segment->event = event;
  segment->number = replayLog.segment->number + 1;
  segment->previous = std::move(replayLog.segment);
  replayLog.segment = segment;
  replayLog.visits.clear();
  context.replayer.arrive(std::move(segment));
}

void expectArrival(NativeContext& context, const Stop& stop) {
  if (stop.reason == Stop::Arrived) return;
  // The interpreter makes no prediction of how much stack there is.
  if (stop.reason != Stop::Cancelled && stop.reason != Stop::Lost && stop.reason != Stop::Hung &&
      !isStackOverflow(context, stop))
    context.markIncomplete(Incompleteness::Divergence,
                           "the process ended before it reached this place");
  if (stop.reason == Stop::Exited) throw Ending{Ending::Abandoned};
  endWithProcess(context, stop);
}

void synchronizeAtStatement(NativeContext& context) {
  const Frame& frame = context.frame();
  const uint64_t visits = visitsToGo(context, frame.lastAnchor);
  const Anchor anchor = *frame.routine->anchorOf(frame.statement);
  expectArrival(context, runOn(context, anchor, visits, Start::Nearest));
  addSegment(context, anchor, visits, Event::Statement);
  expectSameStack(context);
  noteMismatch(context, reconcile(context, After::Synchronizing));
  keepResumePoint(context);
}

void synchronizeAtCall(NativeContext& context, const debugger::CallInstruction& instruction) {
  prepareToSynchronize(context);
  const uint64_t visits = visitsToGo(context, instruction);
  expectArrival(context, runOn(context, instruction.anchor, visits, Start::Nearest));
  addSegment(context, instruction.anchor, visits, Event::Call);
  expectSameStack(context);
  const std::optional<std::string> wrongArgument = reconcileArguments(context);
  const std::optional<std::string> wrongMemory = reconcile(context, After::Synchronizing);
  noteMismatch(context, wrongArgument ? wrongArgument : wrongMemory);
}

debugger::Address synchronizeAtCallee(NativeContext& context, debugger::Address entry) {
  debugger::Process& process = context.process;
  inspectProcess(context, {});
  goToLastAnchor(context);
  context.replayer.depart();
  // A library may call it too, and so may calls that had a model.
  uint64_t visits = 0;
  debugger::Address back;
  do {
    expectArrival(context, process.runTo({entry}, 1));
    ++visits;
    process.read(process.registers().sp(),
                 {reinterpret_cast<uint8_t*>(&back.value), sizeof back.value});
  } while (context.code.isSystemCode(back) || !hasPredictedArguments(context));
  addSegment(context, {entry}, visits, Event::Call);
  const std::optional<std::string> wrongArgument = reconcileArguments(context);
  const std::optional<std::string> wrongMemory = reconcile(context, After::Synchronizing);
  noteMismatch(context, wrongArgument ? wrongArgument : wrongMemory);
  return back;
}

void synchronizeAtReturn(NativeContext& context, const Value& result) {
  debugger::Process& process = context.process;
  const Frame& frame = context.frame();
  const debugger::Address address = frame.returnAddress;
  // Frames that the interpreter made may have returned to the same address, each at the cost of a
  // stop. Few do after the last anchor.
  if (context.code.functionContaining(address))
    goToLastAnchor(context);
  else
    expectArrival(context, context.replayer.resume(context.state, Start::Nearest));
  context.replayer.depart();
  uint64_t visits = 0;
  do {
    expectArrival(context, process.runTo({address}, 1));
    ++visits;
  } while (process.registers().sp() < frame.native->cfa);
  addSegment(context, {address}, visits, Event::Return);

  const ir::Type type = frame.function().result.type;
  if (type.kind == ir::Type::Integer && type.bits <= 64 && frame.node().a != ir::none &&
      !result.indeterminate &&
      context.evaluate(result) != truncated(process.registers()[debugger::Gpr::Rax], type.bits))
    noteMismatch(context, "the function's result");
  const std::optional<ir::Place> place = context.place();
  popFrame(context);
  noteMismatch(context, reconcile(context, After::Synchronizing), place);
}

void goToLastAnchor(NativeContext& context) {
  const ExecutionPoint point = context.state.replayLog.lastAnchor;
  const uint64_t visits = visitsToGo(context, point);
  if (visits == 0)
    return expectArrival(context, context.replayer.resume(context.state, Start::Nearest));
  const Anchor anchor = *context.image().routineOf(point.statement).anchorOf(point.statement);
  expectArrival(context, runOn(context, anchor, visits, Start::Nearest));
  addSegment(context, anchor, visits, Event::Statement);
}

void inspectProcess(NativeContext& context, ObjectId object) {
  prepareToSynchronize(context);
  const bool isBlock = object.kind() == ObjectId::Block;
  if (object.kind() == ObjectId::Local) {
    const Routine& routine = *context.findFrame(object.number())->routine;
    const bool canBeFound = routine.code && routine.code->locals[object.local()];
    if (!canBeFound && isProvisional(context, object)) return;
  }
  const auto learnUndefined = [&] {
    context.state.memory.learnUndefined([&](uint64_t address, std::span<uint8_t> bytes) {
      return context.process.read({address}, bytes);
    });
  };
  expectArrival(context, reachPoint(context, innermostPoint(context), Start::Nearest));
  expectSameStack(context);
  bindThroughConstantLocals(context);
  learnUndefined();
  const Block* block = isBlock ? findBlock(context.state, object.number()) : nullptr;
  if (!block || !block->holder || isReal(block->address)) return;
  findBlockThroughHolder(context, *block);
  learnUndefined();
}

} // namespace breakpath::interp
