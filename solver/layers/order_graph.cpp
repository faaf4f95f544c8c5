#include "solver/layers/order_graph.h"

#include "solver/terms/bounds.h"

#include <algorithm>

namespace breakpath::solver {
namespace {

template <typename Action>
void forEachIn(Bits mask, Action action) {
  for (; mask != 0; mask &= mask - 1) action(lowestOne(mask));
}

int sizeOf(Bits mask) {
  return std::popcount(static_cast<uint64_t>(mask)) +
         std::popcount(static_cast<uint64_t>(mask >> 64));
}

} // namespace

void OrderGraph::build(std::span<const Expr> conditions, Op less) {
  less_ = less;
  terms_.clear();
  vertices_.clear();
  edges_.clear();
  for (const Expr condition : conditions) add(condition);
}

void OrderGraph::add(Expr condition) {
  const bool holds = condition.op() != Op::Not;
  if (!holds) condition = condition.operand(0);
  if (condition.op() != less_ && condition.op() != Op::Equal) return;
  const auto left = vertexOf(condition.operand(0));
  const auto right = vertexOf(condition.operand(1));
  if (!left || !right) return;
  if (condition.op() == Op::Equal)
    edges_.push_back({*left, *right, holds ? Relation::AtMost : Relation::Differs});
  else if (holds)
    edges_.push_back({*left, *right, Relation::Below});
  if (holds == (condition.op() == Op::Equal)) edges_.push_back({*right, *left, Relation::AtMost});
}

std::optional<uint8_t> OrderGraph::vertexOf(Expr term) {
  const size_t index = std::ranges::find(terms_, term) - terms_.begin();
  if (index == maxWidth) return std::nullopt;
  if (index < terms_.size()) return index;
  terms_.push_back(term);
  vertices_.push_back({orderedRange(less_, term), Mask{1} << index});
  return index;
}

Bits OrderGraph::biasOf(size_t vertex) const { return orderBias(less_, terms_[vertex].width()); }

bool OrderGraph::isContradictory() { return hasCycle() || !tightenUpperBounds(); }

bool OrderGraph::hasCycle() {
  for (const auto [from, to, relation] : edges_) {
    if (relation != Relation::Differs) vertices_[from].reaches |= Mask{1} << to;
    if (relation == Relation::Below) vertices_[from].justBelow |= Mask{1} << to;
    if (relation != Relation::Differs) continue;
    vertices_[from].differs |= Mask{1} << to;
    vertices_[to].differs |= Mask{1} << from;
  }
  for (size_t via = 0; via < vertices_.size(); ++via)
    for (size_t from = 0; from < vertices_.size(); ++from)
      if (reaches(from, via)) vertices_[from].reaches |= vertices_[via].reaches;
  return std::ranges::any_of(edges_, [&](Edge edge) {
    return edge.relation != Relation::AtMost && reaches(edge.from, edge.to) &&
           reaches(edge.to, edge.from);
  });
}

/// Afterwards any value within a vertex's bounds leaves room for those above it.
bool OrderGraph::tightenUpperBounds() {
  groups_.clear();
  Mask grouped = 0;
  for (size_t vertex = 0; vertex < vertices_.size(); ++vertex) {
    if ((grouped >> vertex & 1) != 0) continue;
    Mask group = 0;
    forEachIn(vertices_[vertex].reaches,
              [&](size_t other) { group |= Mask{reaches(other, vertex)} << other; });
    grouped |= groups_.emplace_back(group);
  }
  std::ranges::sort(groups_, {}, [&](Mask group) {
    return std::pair(-sizeOf(vertices_[lowestOne(group)].reaches), lowestOne(group));
  });
  bool hasRoom = true;
  for (size_t i = groups_.size(); i-- > 0;) {
    Interval bounds{0, ~Bits{0}};
    Mask greater = 0;
    forEachIn(groups_[i], [&](size_t member) {
      bounds.least = std::max(bounds.least, vertices_[member].bounds.least);
      greater |= vertices_[member].justBelow | vertices_[member].differs;
    });
    forEachIn(vertices_[lowestOne(groups_[i])].reaches, [&](size_t above) {
      const Bits gap = greater >> above & 1;
      hasRoom &= vertices_[above].bounds.greatest >= gap;
      bounds.greatest = std::min(bounds.greatest, vertices_[above].bounds.greatest - gap);
    });
    hasRoom &= bounds.least <= bounds.greatest;
    forEachIn(groups_[i], [&](size_t member) { vertices_[member].bounds = bounds; });
  }
  return hasRoom;
}

bool OrderGraph::fit(std::span<Bits> values) const {
  Mask placed = 0;
  for (const Mask group : groups_) {
    const std::optional<Bits> value = choose(group, placed, values);
    if (!value) return false;
    forEachIn(group, [&](size_t member) { values[member] = *value; });
    placed |= group;
  }
  return true;
}

std::optional<Bits> OrderGraph::choose(Mask group, Mask placed,
                                       std::span<const Bits> values) const {
  const size_t first = lowestOne(group);
  const Bits bias = biasOf(first);
  Interval room = vertices_[first].bounds;
  Mask differs = 0;
  forEachIn(group, [&](size_t member) { differs |= vertices_[member].differs; });
  forEachIn(placed, [&](size_t below) {
    const Bits gap = (vertices_[below].justBelow & group) != 0 ? 1 : 0;
    if (reaches(below, first)) room.least = std::max(room.least, (values[below] ^ bias) + gap);
  });
  if (room.least > room.greatest) return std::nullopt;
  const auto isFree = [&](Bits position) {
    bool isTaken = false;
    forEachIn(differs, [&](size_t other) {
      const bool isFixed = (placed >> other & 1) != 0 || terms_[other].isConstant();
      isTaken |= isFixed && values[other] == (position ^ bias);
    });
    return !isTaken;
  };
  const Bits preferred = std::clamp(values[first] ^ bias, room.least, room.greatest);
  for (Bits distance = 0; distance <= maxWidth; ++distance) {
    if (distance <= room.greatest - preferred && isFree(preferred + distance))
      return (preferred + distance) ^ bias;
    if (distance <= preferred - room.least && isFree(preferred - distance))
      return (preferred - distance) ^ bias;
  }
  return std::nullopt;
}

} // namespace breakpath::solver
