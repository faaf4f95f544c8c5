#include "interp/semantics/control/control.h"

#include "interp/semantics/context/checks.h"
#include "interp/semantics/control/endless.h"
#include "interp/semantics/control/frames.h"
#include "interp/semantics/memory/launch_strings.h"

#include <algorithm>

namespace breakpath::interp {
namespace {

constexpr uint64_t firstLabel = uint64_t{3} << 56;
/// After this many nodes that used no input, even `--stops every` has no stop until one does.
constexpr uint64_t longQuietWork = 1000;

void noteCoverage(ExecutionContext& path, const Frame& frame, ir::NodeId target) {
  using enum CoverageMarks::Way;
  const ir::Node& node = frame.node();
  path.state.coversNewBranch |=
      node.op == ir::Op::Branch ? path.coverage().mark(frame.routine->id, frame.pc,
                                                       target == node.target ? TrueSide : FalseSide)
                                : path.coverage().mark(frame.routine->id, target, JumpedTo);
}

void endIfMerged(ExecutionContext& path) {
  if (path.isAtStartOfNode() && path.controller.mergesAtDecision(path))
    throw Ending{Ending::Merged};
}

void endIfFinished(ExecutionContext& path, const Frame& frame) {
  constexpr uint64_t longTurn = 10'000;
  const State& state = path.state;
  if (state.depth == 0 || state.work - state.workAtLastInputUse > longTurn ||
      frame.function().isLibrary)
    return;
  const uint64_t turns =
      !frame.loops.empty() && frame.loops.back().head == frame.pc ? frame.loops.back().turns : 0;
  if (turns == 0 && !frame.routine->isSymbolic[frame.pc]) return;
  if (const std::optional<Ending::Reason> reason = path.controller.endsAtLoopHead(path, turns))
    throw Ending{*reason};
}

uint64_t resultsTaken(const State& state) {
  uint64_t count = 0;
  for (const auto& [function, calls] : *state.input.calls) count += calls;
  return count;
}

void turnLoop(ExecutionContext& path, Frame& frame, ir::NodeId head) {
  while (!frame.loops.empty() && frame.loops.back().head > head) frame.loops.pop_back();
  if (frame.loops.empty() || frame.loops.back().head != head)
    frame.loops.push_back({head, path.state.work});
  Frame::Loop& loop = frame.loops.back();
  ++loop.turns;
  for (const ir::LocalId local : frame.routine->innerObjects)
    if (const ir::NodeId begin = frame.function().locals[local].scopeBegin;
        begin > head && begin <= frame.pc)
      frame.lifetimes[local] = frame.lifetimes[local] % ObjectId::lastLifetime + 1;
  // That reads all memory, and the loops of the library mostly fill much of it.
  if (!frame.function().isLibrary) checkLoopEnds(path, loop);
  // Only input functions can make a loop fork for ever, as all other input has an end.
  const uint64_t results = resultsTaken(path.state);
  if (std::exchange(loop.resultsTaken, results) != results && path.controller.mergesAtLoop(path))
    throw Ending{Ending::Merged};
  path.native().loopTurned(path, loop);
}

void take(ExecutionContext& path, Frame& frame, ir::NodeId target) {
  noteCoverage(path, frame, target);
  path.state.decisions = (path.state.decisions + target + 1) * 0x9e3779b97f4a7c15;
  path.state.decisions ^= path.state.decisions >> 29;
  jump(path, frame, target);
}

} // namespace

Term matchesAny(Term value, std::span<const ir::Switch::Case> labels) {
  Term any = value != value;
  for (const ir::Switch::Case& label : labels)
    any = any || (label.least == label.greatest ? value == value.like(label.least)
                                                : value - value.like(label.least) <=
                                                      value.like(label.greatest - label.least));
  return any;
}

bool beginStatement(ExecutionContext& path, Frame& frame, ir::StatementId statement) {
  State& state = path.state;
  if (state.input.hasOpenArgumentCount) [[unlikely]]
    settleArgumentCount(path);
  frame.statement = statement;
  endIfFinished(path, frame);
  path.coverage().mark(statement, CoverageMarks::Interpreted);
  if (path.options().notesStatements) state.statements.increment(statement);
  if (!frame.routine->anchorOf(statement)) return true;
  const bool isStop = path.options().stops == Stops::Every &&
                      state.work - state.workAtLastInputUse < longQuietWork &&
                      path.image().analysis.reasonOf(statement) &&
                      !isExpensiveToReach(path, statement);
  const bool stopsHere = isStop || state.modelToCheck;
  if (stopsHere || state.hotRange) prepareToSynchronize(path);
  ReplayLog& replayLog = state.replayLog;
  frame.lastAnchor = {statement, replayLog.visits.increment(statement), replayLog.segment->number};
  replayLog.lastAnchor = frame.lastAnchor;
  if (statement == frame.function().firstStatement) return true;
  if (state.hasBlockWithoutHolder) findHolders(path);
  if (state.hotRange && path.native().takeHotRange(path)) return false;
  if (stopsHere) path.native().synchronize(path);
  state.modelToCheck = nullptr;
  return true;
}

void jump(ExecutionContext& path, Frame& frame, ir::NodeId target) {
  if (target <= frame.pc) turnLoop(path, frame, target);
  frame.pc = target;
}

void executeBranch(ExecutionContext& path, Frame& frame, const ir::Node& node) {
  const Value& condition = frame.registers[node.a];
  path.relyOn(condition);
  bool holds = condition.bits != 0;
  if (condition.expr) {
    endIfMerged(path);
    holds = path.branchInSource(path.term(condition.expr));
  } else {
    path.note({.kind = TraceEvent::Decision, .outcome = holds});
  }
  frame.lastBranch = frame.pc;
  frame.lastSide = holds;
  take(path, frame, holds ? node.target : node.otherwise);
}

void switchOn(ExecutionContext& path, Frame& frame, const ir::Node& node) {
  const ir::Switch& table = frame.function().switches[node.table];
  const Value& subject = frame.registers[node.a];
  path.relyOn(subject);
  if (!subject.expr) {
    const auto found = std::ranges::find_if(table.cases, [&](const ir::Switch::Case& label) {
      return truncated(subject.bits - label.least, node.type.bits) <=
             truncated(label.greatest - label.least, node.type.bits);
    });
    const bool matches = found != table.cases.end();
    path.noteConstantSwitch(matches, matches ? std::span(&*found, 1) : std::span(table.cases));
    return take(path, frame, matches ? found->target : table.otherwise);
  }
  endIfMerged(path);
  const auto matches = [&](Controller::Labels labels) {
    return matchesAny(path.term(subject.expr), labels);
  };
  // A path that follows one input asks about its own labels last, so that it passes by all others.
  Controller::Labels own;
  for (auto first = table.cases.begin(), end = first; first != table.cases.end(); first = end) {
    while (end != table.cases.end() && end->target == first->target) ++end;
    const Controller::Labels labels(first, end);
    if (first->target == table.otherwise) continue;
    if (path.followsInput() && path.evaluate(matches(labels)))
      own = labels;
    else if (path.branchInSource(matches(labels), labels))
      return take(path, frame, first->target);
  }
  if (!own.empty() && path.branchInSource(matches(own), own))
    return take(path, frame, own.front().target);
  take(path, frame, table.otherwise);
}

Value labelAddress(const Routine& routine, ir::NodeId label) {
  const auto& labels = routine.source->addressedLabels;
  for (size_t i = 0; routine.code && i < labels.size(); ++i)
    if (labels[i].node == label && routine.code->labels[i]) return {routine.code->labels[i]->value};
  return {.bits = firstLabel + label, .indeterminate = true};
}

void jumpToLabel(ExecutionContext& path, Frame& frame, const Value& address) {
  path.noteOperands();
  const Term target = path.term(address, 64);
  for (const ir::AddressedLabel& label : frame.function().addressedLabels)
    if (path.branch(target == labelAddress(*frame.routine, label.node).bits))
      return take(path, frame, label.node);
  checkFatal(path, BugKind::NullDereference, target == 0, "`goto` through a null pointer");
  // It is no label that debug info locates. Each value is a path.
  constexpr uint64_t functionSize = 1 << 20;
  path.splitOn(target, functionSize, "the target of a `goto`");
  throw NeedsNativeRun{"a computed `goto`"};
}

bool isExpensiveToReach(ExecutionContext& path, ir::StatementId statement) {
  constexpr uint32_t roomForCounter = 5;
  constexpr uint64_t manyStops = 32;
  return path.image().routineOf(statement).anchorOf(statement)->room < roomForCounter &&
         path.state.replayLog.visits[statement] > manyStops;
}

} // namespace breakpath::interp
