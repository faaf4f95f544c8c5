#include "interp/semantics/control.h"

#include "interp/machine/catch_up.h"
#include "interp/machine/hand_over.h"
#include "interp/semantics/frames.h"

#include <algorithm>

namespace breakpath::interp {
namespace {

constexpr uint64_t firstLabel = uint64_t{3} << 56;

void take(Path& path, Frame& frame, ir::NodeId target) {
  path.state.decisions = (path.state.decisions + target + 1) * 0x9e3779b97f4a7c15;
  path.state.decisions ^= path.state.decisions >> 29;
  jump(path, frame, target);
}

Term matches(Term value, const ir::Switch::Case& label) {
  if (label.least == label.greatest) return value == value.like(label.least);
  return value - value.like(label.least) <= value.like(label.greatest - label.least);
}

} // namespace

bool beginStatement(Path& path, Frame& frame, ir::StatementId statement) {
  State& state = path.state;
  frame.statement = statement;
  if (!frame.routine->anchorOf(statement)) return true;
  const bool stopsHere =
      path.engine.options.stops == Stops::Every && path.engine.analysis.reasonOf(statement);
  if (stopsHere || state.wantsMachineFor) prepareToCatchUp(path);
  Itinerary& itinerary = state.itinerary;
  frame.lastAnchor = {statement, itinerary.visits.increment(statement), itinerary.leg->number};
  itinerary.lastAnchor = frame.lastAnchor;
  if (statement == frame.function().firstStatement) return true;
  if (state.hasBlockWithoutHolder) findHolders(path);
  if (state.wantsMachineFor && handOver(path)) return false;
  if (stopsHere) catchUpWithStatement(path);
  return true;
}

void jump(Path& path, Frame& frame, ir::NodeId target) {
  if (target <= frame.pc) noteLoopTurn(path, frame, target);
  frame.pc = target;
}

void branch(Path& path, Frame& frame, const ir::Node& node) {
  const Value& condition = frame.registers[node.a];
  path.relyOn(condition);
  const bool holds =
      condition.expr ? path.decide(path.term(condition.expr), Origin::Source) : condition.bits != 0;
  take(path, frame, holds ? node.index : static_cast<ir::NodeId>(node.immediate));
}

void switchOn(Path& path, Frame& frame, const ir::Node& node) {
  const ir::Switch& table = frame.function().switches[node.index];
  const Value& subject = frame.registers[node.a];
  path.relyOn(subject);
  if (!subject.expr) {
    const auto found = std::ranges::find_if(table.cases, [&](const ir::Switch::Case& label) {
      return truncated(subject.bits - label.least, node.type.bits) <=
             truncated(label.greatest - label.least, node.type.bits);
    });
    return take(path, frame, found == table.cases.end() ? table.otherwise : found->target);
  }
  const Term value = path.term(subject.expr);
  for (auto label = table.cases.begin(); label != table.cases.end();) {
    const ir::NodeId target = label->target;
    Term chosen = path.boolean(false);
    for (; label != table.cases.end() && label->target == target; ++label)
      chosen = chosen || matches(value, *label);
    if (target != table.otherwise && path.decide(chosen, Origin::Source))
      return take(path, frame, target);
  }
  take(path, frame, table.otherwise);
}

Value labelAddress(ir::NodeId label) { return {.bits = firstLabel + label, .indeterminate = true}; }

void jumpToLabel(Path& path, Frame& frame, const Value& address) {
  const Term target = path.term(address, 64);
  for (const ir::Node& node : frame.function().nodes)
    if (node.op == ir::Op::LabelAddress &&
        path.decide(target == firstLabel + node.index, Origin::Source))
      return take(path, frame, node.index);
  // The address came from the machine, such as from a static table. Each value is a path.
  constexpr uint64_t functionSize = 1 << 20;
  path.splitOn(target, functionSize, "the target of a `goto`");
  throw NeedsMachine{"a computed `goto`"};
}

} // namespace breakpath::interp
