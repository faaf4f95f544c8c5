#include "step/paths/tree.h"

#include "interp/semantics/control/control.h"

#include <fmt/core.h>

namespace breakpath::step {
namespace {

Edge questionAt(interp::ExecutionContext& context,
                std::optional<std::span<const ir::Switch::Case>> labels) {
  Edge edge{.place = context.place().value_or(ir::Place{})};
  if (!labels) return edge;
  const interp::Frame& frame = *context.state.frames.back();
  if (frame.function().isLibrary || frame.place().file != edge.place.file) return edge;
  edge.answer = true;
  edge.labels = *labels;
  edge.labelType = frame.node().type;
  return edge;
}

} // namespace

EdgeId Tree::add(EdgeId parent, Edge edge) {
  EdgeId* link = &edges_[parent].firstChild;
  for (; *link != ir::none; link = &edges_[*link].nextSibling) {
    Edge& known = edges_[*link];
    if (known.kind != edge.kind || known.condition != edge.condition ||
        known.place.caret != edge.place.caret ||
        (edge.kind == Edge::Bug && known.text != edge.text))
      continue;
    // An exit status may depend on input.
    known.text = std::move(edge.text);
    return *link;
  }
  edge.parent = parent;
  edges_.push_back(std::move(edge));
  return *link = edges_.size() - 1;
}

EdgeId Tree::addForced(EdgeId parent, interp::ExecutionContext& context,
                       std::span<const ir::Switch::Case> labels, bool answer) {
  const interp::Frame& frame = *context.state.frames.back();
  const interp::Term subject = context.term(frame.registers[frame.node().a].expr);
  const interp::Term asked = labels.empty() ? subject : interp::matchesAny(subject, labels);
  Edge edge = questionAt(context, labels);
  edge.kind = Edge::Forced;
  edge.condition = (answer ? asked : !asked).expr();
  if (edge.answer) edge.answer = answer;
  return add(parent, std::move(edge));
}

std::pair<EdgeId, EdgeId> Tree::addFork(EdgeId parent, interp::ExecutionContext& falseSide,
                                        std::optional<std::span<const ir::Switch::Case>> labels) {
  const solver::PathCondition& conditions = falseSide.state.condition;
  const interp::Term fails = falseSide.term(conditions.conditions(conditions.size() - 1).front());
  Edge edge = questionAt(falseSide, labels);
  edge.kind = Edge::Side;
  edge.condition = (!fails).expr();
  const EdgeId trueSide = add(parent, edge);
  edge.condition = fails.expr();
  if (edge.answer) edge.answer = false;
  return {trueSide, add(parent, std::move(edge))};
}

void Tree::addEnding(EdgeId parent, const interp::Ending& ending) {
  using interp::Ending;
  if (ending.reason == Ending::Exited)
    add(parent, {.kind = Edge::Exit,
                 .text = ending.exitStatus ? fmt::format("exit {}", *ending.exitStatus) : "exit"});
  if (ending.reason == Ending::Merged) add(parent, {.kind = Edge::Merged, .text = "merged"});
  if (ending.reason == Ending::Excluded)
    add(parent, {.kind = Edge::Exit, .text = "ruled out by the harness"});
  if (ending.reason == Ending::Abandoned)
    add(parent, {.kind = Edge::Abandoned, .text = "abandoned"});
}

void Tree::addBug(EdgeId parent, interp::BugKind kind, const ir::Place& place) {
  add(parent, {.kind = Edge::Bug, .place = place, .text = fmt::format("bug: {}", nameOf(kind))});
}

} // namespace breakpath::step
