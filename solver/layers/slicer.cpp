#include "solver/layers/slicer.h"

#include <algorithm>

namespace breakpath::solver {
namespace {

void sortUnique(std::vector<uint32_t>& numbers) {
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
}

} // namespace

void Slicer::moveTo(const PathCondition& path, Expr query) {
  newLinks_.clear();
  const PathCondition::Link* shared = path.last_.get();
  while (shared != nullptr &&
         (shared->size > steps_.size() || steps_[shared->size - 1].link != shared)) {
    newLinks_.push_back(shared);
    shared = shared->previous.get();
  }
  while (steps_.size() > (shared != nullptr ? shared->size : 0)) pop();
  path_ = path;
  for (size_t i = newLinks_.size(); i-- > 0;) push(newLinks_[i], newLinks_[i]->condition);
  push(nullptr, query);
}

void Slicer::push(const PathCondition::Link* link, Expr condition) {
  steps_.push_back({link, members_.size(), unions_.size(), visited_.size()});
  parts_.assign(1, condition);
  while (!parts_.empty()) {
    const Expr part = parts_.back();
    parts_.pop_back();
    if (part.isTrue() || marks_[part.id()].asCondition != 0) continue;
    const bool isNeither = part.op() == Op::Not && part.operand(0).op() == Op::Or;
    if (part.op() != Op::And && !isNeither) {
      addCondition(part);
      continue;
    }
    // A member that is tied to nothing marks the conjunction as taken apart.
    marks_[part.id()].asCondition = addMember(part, false) + 1;
    for (const size_t side : {1, 0})
      parts_.push_back(isNeither ? context_.unary(Op::Not, part.operand(0).operand(side))
                                 : part.operand(side));
  }
}

void Slicer::pop() {
  const Step step = steps_.back();
  steps_.pop_back();
  for (; unions_.size() > step.unions; unions_.pop_back()) {
    Member& child = members_[unions_.back()];
    Member& parent = members_[child.parent];
    std::swap(child.next, parent.next);
    parent.size -= child.size;
    child.parent = unions_.back();
  }
  for (; visited_.size() > step.visited; visited_.pop_back())
    marks_[visited_.back().id()].tiedTo = 0;
  for (; members_.size() > step.members; members_.pop_back()) {
    uint32_t& asCondition = marks_[members_.back().expr.id()].asCondition;
    if (asCondition == members_.size()) asCondition = 0;
  }
}

void Slicer::addCondition(Expr condition) {
  const uint32_t member = addMember(condition, true);
  marks_[condition.id()].asCondition = member + 1;
  if (!separates_ && !visited_.empty()) unite(member, marks_[visited_[0].id()].tiedTo - 1);
  // What an earlier condition has visited is tied together already, and is not entered again.
  const auto isDone = [&](Expr expr) {
    if (expr.isConstant()) return true;
    const uint32_t tiedTo = marks_[expr.id()].tiedTo;
    if (tiedTo != 0) unite(member, tiedTo - 1);
    return tiedTo != 0;
  };
  walk(condition, isDone, [&](Expr expr) {
    if (expr.op() == Op::Variable) unite(member, addMember(expr, false));
    marks_[expr.id()].tiedTo = member + 1;
    visited_.push_back(expr);
  });
}

uint32_t Slicer::addMember(Expr expr, bool isCondition) {
  const auto index = static_cast<uint32_t>(members_.size());
  members_.push_back(
      {expr, isCondition, static_cast<uint32_t>(steps_.size() - 1), index, index, 1});
  return index;
}

uint32_t Slicer::rootOf(uint32_t member) const {
  while (members_[member].parent != member) member = members_[member].parent;
  return member;
}

void Slicer::unite(uint32_t a, uint32_t b) {
  a = rootOf(a);
  b = rootOf(b);
  if (a == b) return;
  if (members_[a].size > members_[b].size) std::swap(a, b);
  members_[a].parent = b;
  members_[b].size += members_[a].size;
  std::swap(members_[a].next, members_[b].next);
  unions_.push_back(a);
}

std::vector<Slice> Slicer::slicesOfQuery() { return slicesFrom(steps_.back().members); }

std::vector<Slice> Slicer::allSlices() { return slicesFrom(0); }

std::vector<Slice> Slicer::slicesFrom(size_t firstMember) {
  std::vector<uint32_t> roots;
  for (size_t member = firstMember; member < members_.size(); ++member)
    if (members_[member].isCondition) roots.push_back(rootOf(member));
  sortUnique(roots);
  std::vector<Slice> slices;
  slices.reserve(roots.size());
  for (const uint32_t root : roots) slices.push_back(sliceAround(root));
  return slices;
}

Slice Slicer::sliceAround(uint32_t root) {
  ring_.assign(1, root);
  for (uint32_t member = members_[root].next; member != root; member = members_[member].next)
    ring_.push_back(member);
  std::ranges::sort(ring_);
  Slice slice;
  slice.conditions.reserve(ring_.size());
  slice.variables.reserve(ring_.size());
  for (const uint32_t index : ring_) {
    const Member& member = members_[index];
    (member.isCondition ? slice.conditions : slice.variables).push_back(member.expr);
    if (member.isCondition && index < steps_.back().members) ++slice.known;
  }
  return slice;
}

std::vector<Expr> Slicer::originsOf(std::span<const Expr> parts) {
  std::vector<uint32_t> steps;
  for (const Expr part : parts) steps.push_back(members_[marks_[part.id()].asCondition - 1].step);
  sortUnique(steps);
  std::vector<Expr> origins;
  for (const uint32_t step : steps)
    if (steps_[step].link != nullptr) origins.push_back(steps_[step].link->condition);
  return origins;
}

} // namespace breakpath::solver
