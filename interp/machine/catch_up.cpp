#include "interp/machine/catch_up.h"

#include "interp/machine/binding.h"
#include "interp/machine/native_end.h"
#include "interp/machine/reconcile.h"
#include "interp/semantics/calls.h"
#include "interp/semantics/frames.h"
#include "interp/semantics/objects.h"

namespace breakpath::interp {
namespace {

using debugger::Anchor;
using debugger::Stop;

/// The process may rest at the very address of an event that the interpreter counted afterwards, as
/// when a call returns to the first instruction of the next statement.
uint64_t visitsToGo(const Itinerary& itinerary, Anchor anchor, uint64_t counted, Event event) {
  const Leg& leg = *itinerary.leg;
  return counted - (counted > 0 && leg.anchor.address == anchor.address && leg.event < event);
}

Stop runOn(Path& path, Anchor anchor, uint64_t visits, Start start) {
  Stop stop = path.engine.driver.resume(path.state, start);
  if (stop.reason != Stop::Arrived || visits == 0) return stop;
  path.engine.driver.depart();
  return path.engine.process.runTo(anchor, visits);
}

uint64_t visitsToGo(Path& path, const Waypoint& waypoint) {
  const Itinerary& itinerary = path.state.itinerary;
  if (waypoint.statement == ir::none || waypoint.leg != itinerary.leg->number) return 0;
  const Anchor anchor = *path.engine.routineOf(waypoint.statement).anchorOf(waypoint.statement);
  return visitsToGo(itinerary, anchor, waypoint.visit, Event::Statement);
}

uint64_t visitsToGo(Path& path, const debugger::CallInstruction& instruction) {
  const Itinerary& itinerary = path.state.itinerary;
  return visitsToGo(itinerary, instruction.anchor,
                    itinerary.visits[callCounterOf(path.frame())] + 1, Event::Call);
}

/// Deeper frames lie where a stack block's size puts them, give or take its alignment.
void settleStackSizes(Path& path) {
  std::vector<Expr> sizes;
  for (const Block& block : path.state.rarities->blocks)
    if (block.size.expr && !isReal(block.address)) sizes.push_back(block.size.expr);
  for (const Expr size : sizes)
    path.splitOn((path.term(size) + 7) >> 3, 128, "the size of a stack block");
}

void noteMismatch(Path& path, const std::optional<std::string>& mismatch,
                  const std::optional<ir::Place>& place) {
  if (mismatch)
    path.engine.listener.leftGap(
        {Gap::Divergence, "the process and the interpreter differ in " + *mismatch, place});
}

void noteMismatch(Path& path, const std::optional<std::string>& mismatch) {
  noteMismatch(path, mismatch, path.place());
}

void expectSameStack(Path& path) {
  if (!bindFrames(path))
    path.abandon(Gap::Divergence, "the process and the interpreter differ in their stacks");
}

void findBlockThroughHolder(Path& path, const Block& block) {
  const ObjectId object(ObjectId::Block, block.serial);
  const Block::Holder holder = *block.holder;
  const uint64_t slot = path.findFrame(block.frame)->localAddresses[holder.local];
  expectArrival(path, reachWaypoint(path, holder.when, Start::Nearest));
  uint64_t pointer = 0;
  if (path.engine.process.read({slot}, {reinterpret_cast<uint8_t*>(&pointer), sizeof pointer}))
    bindObject(path, object, pointer - holder.offset);
}

} // namespace

Stop reachWaypoint(Path& path, const Waypoint& waypoint, Start start) {
  const uint64_t visits = visitsToGo(path, waypoint);
  if (visits == 0) return path.engine.driver.resume(path.state, start);
  const Routine& routine = path.engine.routineOf(waypoint.statement);
  Stop stop = runOn(path, *routine.anchorOf(waypoint.statement), visits, start);
  const bool isInPrologue = waypoint.statement == routine.source->firstStatement &&
                            routine.code->body != routine.code->range.begin;
  if (stop.reason != Stop::Arrived || !isInPrologue) return stop;
  return path.engine.process.runTo({routine.code->body}, 1);
}

Stop reachCall(Path& path, const debugger::CallInstruction& instruction, Start start) {
  return runOn(path, instruction.anchor, visitsToGo(path, instruction), start);
}

Stop reachCall(Path& path, const debugger::CallInstruction& instruction, uint64_t visit,
               Start start) {
  const Anchor anchor = instruction.anchor;
  return runOn(path, anchor, visitsToGo(path.state.itinerary, anchor, visit, Event::Call), start);
}

const Waypoint& innermostWaypoint(const Path& path) {
  auto frame = path.state.frames.rbegin();
  while (!(*frame)->routine->code) ++frame;
  return (*frame)->lastAnchor;
}

void addLeg(Path& path, Anchor anchor, uint64_t visits, Event event) {
  Itinerary& itinerary = path.state.itinerary;
  auto leg = std::make_shared<Leg>();
  leg->anchor = anchor;
  leg->visits = visits;
  leg->event = event;
  leg->number = itinerary.leg->number + 1;
  leg->previous = std::move(itinerary.leg);
  itinerary.leg = leg;
  itinerary.visits.clear();
  path.engine.driver.arrive(std::move(leg));
}

void expectArrival(Path& path, const Stop& stop) {
  if (stop.reason == Stop::Arrived) return;
  // The interpreter makes no prediction of how much stack there is.
  if (stop.reason != Stop::Cancelled && stop.reason != Stop::Lost && stop.reason != Stop::Hung &&
      !isStackOverflow(path, stop))
    path.leaveGap(Gap::Divergence, "the process ended before it reached this place");
  if (stop.reason == Stop::Exited) throw Ending{Ending::Abandoned};
  endWithProcess(path, stop);
}

void catchUpWithStatement(Path& path) {
  const Frame& frame = path.frame();
  const uint64_t visits = visitsToGo(path, frame.lastAnchor);
  const Anchor anchor = *frame.routine->anchorOf(frame.statement);
  expectArrival(path, runOn(path, anchor, visits, Start::Nearest));
  addLeg(path, anchor, visits, Event::Statement);
  expectSameStack(path);
  noteMismatch(path, reconcile(path, After::CatchUp));
  keepResumePoint(path);
}

void prepareToCatchUp(Path& path) {
  dropEndedArrays(path);
  settleStackSizes(path);
}

void catchUpWithCall(Path& path, const debugger::CallInstruction& instruction) {
  prepareToCatchUp(path);
  const uint64_t visits = visitsToGo(path, instruction);
  expectArrival(path, runOn(path, instruction.anchor, visits, Start::Nearest));
  addLeg(path, instruction.anchor, visits, Event::Call);
  expectSameStack(path);
  const std::optional<std::string> wrongArgument = reconcileArguments(path);
  const std::optional<std::string> wrongMemory = reconcile(path, After::CatchUp);
  noteMismatch(path, wrongArgument ? wrongArgument : wrongMemory);
}

debugger::Address catchUpWithCallee(Path& path, debugger::Address entry) {
  debugger::Process& process = path.engine.process;
  lookAtProcess(path, {});
  goToLastAnchor(path);
  path.engine.driver.depart();
  // A library may call it too, and so may calls that had a model.
  uint64_t visits = 0;
  debugger::Address back;
  do {
    expectArrival(path, process.runTo({entry}, 1));
    ++visits;
    process.read(process.registers().sp(),
                 {reinterpret_cast<uint8_t*>(&back.value), sizeof back.value});
  } while (path.engine.code.isSystemCode(back) || !hasPredictedArguments(path));
  addLeg(path, {entry}, visits, Event::Call);
  const std::optional<std::string> wrongArgument = reconcileArguments(path);
  const std::optional<std::string> wrongMemory = reconcile(path, After::CatchUp);
  noteMismatch(path, wrongArgument ? wrongArgument : wrongMemory);
  return back;
}

void catchUpWithReturn(Path& path, const Value& result) {
  debugger::Process& process = path.engine.process;
  const Frame& frame = path.frame();
  const debugger::Address address = frame.returnAddress;
  // Frames that the interpreter made may have returned to the same address, each at the cost of a
  // stop. Few do after the last anchor.
  if (path.engine.code.functionContaining(address))
    goToLastAnchor(path);
  else
    expectArrival(path, path.engine.driver.resume(path.state, Start::Nearest));
  path.engine.driver.depart();
  uint64_t visits = 0;
  do {
    expectArrival(path, process.runTo({address}, 1));
    ++visits;
  } while (process.registers().sp() < frame.native->cfa);
  addLeg(path, {address}, visits, Event::Return);

  const ir::Type type = frame.function().result.type;
  if (type.kind == ir::Type::Integer && type.bits <= 64 && frame.node().a != ir::none &&
      !result.indeterminate &&
      path.evaluate(result) != truncated(process.registers()[debugger::Gpr::Rax], type.bits))
    noteMismatch(path, "the function's result");
  const std::optional<ir::Place> place = path.place();
  popFrame(path);
  noteMismatch(path, reconcile(path, After::CatchUp), place);
}

void goToLastAnchor(Path& path) {
  const Waypoint waypoint = path.state.itinerary.lastAnchor;
  const uint64_t visits = visitsToGo(path, waypoint);
  if (visits == 0)
    return expectArrival(path, path.engine.driver.resume(path.state, Start::Nearest));
  const Anchor anchor = *path.engine.routineOf(waypoint.statement).anchorOf(waypoint.statement);
  expectArrival(path, runOn(path, anchor, visits, Start::Nearest));
  addLeg(path, anchor, visits, Event::Statement);
}

void lookAtProcess(Path& path, ObjectId object) {
  prepareToCatchUp(path);
  const bool isBlock = object.kind() == ObjectId::Block;
  if (object.kind() == ObjectId::Local) {
    const Routine& routine = *path.findFrame(object.number())->routine;
    const bool canBeFound = routine.code && routine.code->locals[object.part()];
    if (!canBeFound && isProvisional(path, object)) return;
  }
  const auto learnUndefined = [&] {
    path.state.memory.learnUndefined([&](uint64_t address, std::span<uint8_t> bytes) {
      return path.engine.process.read({address}, bytes);
    });
  };
  expectArrival(path, reachWaypoint(path, innermostWaypoint(path), Start::Nearest));
  expectSameStack(path);
  bindThroughConstantLocals(path);
  learnUndefined();
  const Block* block = isBlock ? findBlock(path.state, object.number()) : nullptr;
  if (!block || !block->holder || isReal(block->address)) return;
  findBlockThroughHolder(path, *block);
  learnUndefined();
}

} // namespace breakpath::interp
