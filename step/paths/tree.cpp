#include "step/paths/tree.h"

#include "interp/semantics/control/control.h"

#include <fmt/core.h>

namespace breakpath::step {
namespace {

using End = suite::Tree::End;
using Labels = interp::Controller::Labels;
using Node = suite::Tree::Node;

Edge questionAt(const interp::Environment& environment, const interp::State& state,
                std::optional<Labels> labels) {
  Edge edge{.place = environment.image.placeOf(state).value_or(ir::Place{})};
  if (!labels) return edge;
  const interp::Frame& frame = *state.frames.back();
  if (frame.function().isLibrary || frame.place().file != edge.place.file) return edge;
  edge.answer = true;
  edge.labels = *labels;
  edge.labelType = frame.node().type;
  return edge;
}

bool isSame(const Edge& one, const Edge& other) {
  return one.kind == other.kind && one.condition == other.condition &&
         one.place.caret == other.place.caret && (one.kind != Edge::Bug || one.text == other.text);
}

} // namespace

Edge forcedEdge(const interp::Environment& environment, const interp::State& state, Labels labels,
                bool answer) {
  const interp::Frame& frame = *state.frames.back();
  const interp::Term subject(environment.terms, frame.registers[frame.node().a].expr);
  const interp::Term asked = labels.empty() ? subject : interp::matchesAny(subject, labels);
  Edge edge = questionAt(environment, state, labels);
  edge.kind = Edge::Forced;
  edge.condition = (answer ? asked : !asked).expr();
  if (edge.answer) edge.answer = answer;
  return edge;
}

std::array<Edge, 2> edgesOfFork(const interp::Environment& environment,
                                const interp::State& falseSide, std::optional<Labels> labels) {
  const solver::PathCondition& conditions = falseSide.condition;
  const interp::Term fails(environment.terms, conditions.conditions(conditions.size() - 1).front());
  Edge ifTrue = questionAt(environment, falseSide, labels);
  Edge ifFalse = ifTrue;
  ifTrue.condition = (!fails).expr();
  ifFalse.condition = fails.expr();
  if (ifFalse.answer) ifFalse.answer = false;
  return {ifTrue, ifFalse};
}

std::vector<SeenTree::Child> SeenTree::childrenOf(uint32_t node) const {
  std::vector<Child> children;
  for (const Node* here = &tree_.nodes[node]; here->step != suite::Tree::none;
       here = &tree_.nodes[here->trueSide + 1]) {
    const Edge& edge = edges_[here->step];
    children.push_back({&edge, edge.isEnding() ? suite::Tree::none : here->trueSide});
    if (edge.kind == Edge::Side) children.push_back({&edges_[here->step + 1], here->trueSide + 1});
    if (!edge.isAside()) break;
  }
  return children;
}

uint32_t SeenTree::skipAsides(uint32_t node, const Edge& edge) const {
  for (const Node* here; (here = &tree_.nodes[node])->end == End::Fork; node = here->trueSide + 1)
    if (!edges_[here->step].isAside() || isSame(edges_[here->step], edge)) break;
  return node;
}

uint32_t SeenTree::add(uint32_t node, std::span<const Edge> sides) {
  node = skipAsides(node, sides[0]);
  if (const Node& known = tree_.nodes[node];
      known.end == End::Fork && isSame(edges_[known.step], sides[0]))
    return known.trueSide;
  // Where a value was concretized, another input may meet another question. The latest stays.
  Node earlier = std::exchange(tree_.nodes[node], {});
  const uint32_t trueSide = tree_.fork(node, edges_.size());
  if (sides[0].isAside()) tree_.nodes[trueSide + 1] = std::move(earlier);
  edges_.insert(edges_.end(), sides.begin(), sides.end());
  return trueSide;
}

void SeenTree::addEnding(uint32_t node, const interp::Ending& ending) {
  using interp::Ending;
  const auto end = [&](End end, Edge::Kind kind, std::string text) {
    const Edge edge{.kind = kind, .text = std::move(text)};
    Node& last = tree_.nodes[skipAsides(node, edge)];
    // A path that merges may have been walked further before.
    if (last.end == End::Fork) return;
    last = {end, static_cast<uint32_t>(edges_.size())};
    edges_.push_back(edge);
  };
  if (ending.reason == Ending::Exited)
    end(End::Exit, Edge::Exit,
        ending.exitStatus ? fmt::format("exit {}", *ending.exitStatus) : "exit");
  if (ending.reason == Ending::Merged) end(End::Merged, Edge::Merged, "merged");
  if (ending.reason == Ending::Excluded) end(End::Excluded, Edge::Exit, "ruled out by the harness");
  if (ending.reason == Ending::Abandoned) end(End::Open, Edge::Abandoned, "abandoned");
}

void SeenTree::addBug(uint32_t node, interp::BugKind kind, const ir::Place& place) {
  add(node, Edge{.kind = Edge::Bug, .place = place, .text = fmt::format("bug: {}", nameOf(kind))});
}

} // namespace breakpath::step
