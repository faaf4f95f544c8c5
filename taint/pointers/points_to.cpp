#include "taint/pointers/points_to.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

#include <utility>

namespace breakpath::taint::flow {

size_t PointsTo::RequestHash::operator()(const Request& request) const {
  const auto& [variable, rule] = request;
  size_t seed = variable;
  for (const int64_t part :
       {rule.move.bytes, rule.move.distance, rule.extent.offset, rule.extent.length})
    boost::hash_combine(seed, part);
  return seed;
}

PointsTo::PointsTo(Memory& memory) : memory_(memory) {
  addVariable();
  escaping_ = contentsOf(memory_.wholeCell(Memory::outside, Use::Write));
  include(contentsOf(memory_.wholeCell(Memory::outside, Use::Read)),
          memory_.startOf(Memory::outside));
}

Variable PointsTo::addVariable() {
  const Variable variable = states_.size();
  states_.emplace_back();
  leaders_.push_back(variable);
  ranks_.push_back(0);
  isAnywhere_.push_back(false);
  return variable;
}

Variable PointsTo::leaderOf(Variable variable) {
  while (leaders_[variable] != variable)
    variable = leaders_[variable] = leaders_[leaders_[variable]];
  return variable;
}

void PointsTo::include(Variable variable, TargetId target) {
  SparseSet single;
  single.insert(target);
  includeAll(leaderOf(variable), single);
}

void PointsTo::includeAll(Variable variable, const SparseSet& targets) {
  work_ += 1 + targets.wordCount();
  if (states_[variable].isWidened) variable = escaping_;
  State& state = states_[variable];
  const SparseSet added = targets.without(state.targets);
  if (added.empty()) return;
  enqueue(variable);
  state.targets.unite(added);
  state.fresh.unite(added);
}

void PointsTo::enqueue(Variable variable) {
  if (!states_[variable].fresh.empty()) return;
  const uint32_t rank = ranks_[variable];
  if (rank < currentRank_)
    sweep_.emplace(rank, variable);
  else
    nextSweep_.emplace_back(rank, variable);
}

void PointsTo::copy(Variable from, Variable to) {
  from = leaderOf(from);
  to = leaderOf(to);
  State& source = states_[from];
  if (from == nothing || from == to || (!source.copies.empty() && source.copies.back() == to))
    return;
  widenIfLarge(from);
  source.copies.push_back(to);
  ++copyCount_;
  includeAll(to, source.targets);
}

void PointsTo::store(Variable address, Extent extent, Variable value) {
  if (value != nothing) addRule(address, {.kind = Rule::Stores, .other = value, .extent = extent});
}

void PointsTo::watch(Variable variable, std::function<void(ObjectId)> watcher) {
  addRule(variable, {.kind = Rule::Watches, .other = static_cast<uint32_t>(watchers_.size())});
  watchers_.push_back(std::move(watcher));
}

void PointsTo::expose(ObjectId object) {
  copy(contentsOf(memory_.wholeCell(object, Use::Read)), escaping_);
  include(contentsOf(memory_.wholeCell(object, Use::Write)), memory_.startOf(Memory::outside));
  connectNewCells();
}

Variable PointsTo::startOf(ObjectId object) {
  if (object >= starts_.size()) starts_.resize(object + 1, none);
  if (starts_[object] == none) {
    starts_[object] = addVariable();
    include(starts_[object], memory_.startOf(object));
  }
  return starts_[object];
}

Variable PointsTo::moved(Variable pointer, Move move) {
  if (pointer == nothing || isAnywhere_[pointer]) return pointer;
  const Variable result = resultOf(pointer, {.kind = Rule::Moves, .move = move});
  isAnywhere_[result] = move.kind == Move::Anywhere;
  return result;
}

Variable PointsTo::either(Variable left, Variable right) {
  if (left == nothing || left == right) return right;
  if (right == nothing) return left;
  const Variable result = addVariable();
  copy(left, result);
  copy(right, result);
  isAnywhere_[result] = isAnywhere_[left] && isAnywhere_[right];
  return result;
}

Variable PointsTo::load(Variable address, Extent extent) {
  return address == nothing ? nothing : resultOf(address, {.kind = Rule::Loads, .extent = extent});
}

Variable PointsTo::resultOf(Variable variable, Rule rule) {
  const auto [entry, isNew] = results_.try_emplace({variable, rule});
  if (isNew) {
    entry->second = rule.other = addVariable();
    addRule(variable, rule);
  }
  return entry->second;
}

void PointsTo::addRule(Variable variable, const Rule& rule) {
  if (variable == nothing) return;
  newRules_.emplace_back(variable, rules_.size());
  rules_.push_back(rule);
}

Variable PointsTo::contentsOf(CellId cell) {
  while (contents_.size() <= cell) contents_.push_back(addVariable());
  return contents_[cell];
}

void PointsTo::connectNewCells() {
  for (; connectedOverlaps_ < memory_.overlaps().size(); ++connectedOverlaps_) {
    const auto [written, read] = memory_.overlaps()[connectedOverlaps_];
    // A pointer from outside stands for all that escaped, so those need not be listed again.
    if (memory_.objectOfCell(written) != Memory::outside)
      copy(contentsOf(written), contentsOf(read));
  }
}

void PointsTo::apply(Rule rule, const SparseSet& targets) {
  work_ += targets.size();
  if (rule.kind == Rule::Moves) {
    SparseSet results;
    targets.forEach([&](TargetId target) { results.insert(memory_.moved(target, rule.move)); });
    includeAll(leaderOf(rule.other), results);
  } else if (rule.kind == Rule::Watches) {
    targets.forEach(
        [&](TargetId target) { watchers_[rule.other](memory_.objectOfTarget(target)); });
  } else {
    const bool loads = rule.kind == Rule::Loads;
    targets.forEach([&](TargetId target) {
      const CellId cell = memory_.cellAt(target, rule.extent, loads ? Use::Read : Use::Write);
      if (cell == none) return;
      if (loads)
        copy(contentsOf(cell), rule.other);
      else
        copy(rule.other, contentsOf(cell));
    });
    connectNewCells();
  }
}

void PointsTo::onWidening(std::function<void()> action) {
  if (limit_ == none)
    wideningActions_.push_back(std::move(action));
  else
    action();
}

/// Past the budget the limit falls step by step, so that the largest sets go first.
void PointsTo::keepToBudget() {
  constexpr uint32_t firstLimit = 256;
  const uint64_t lastLimit = std::min<uint64_t>(8, budget_);
  if (work_ <= budget_ || limit_ <= lastLimit) return;
  limit_ = limit_ == none ? firstLimit : limit_ / 2;
  budget_ += budget_ / 8;
  for (const auto& action : std::exchange(wideningActions_, {})) action();
}

void PointsTo::widenIfLarge(Variable variable) {
  if (limit_ != none && variable != escaping_ && states_[variable].targets.size() > limit_)
    widen(variable);
}

void PointsTo::widen(Variable variable) {
  State& state = states_[variable];
  if (std::exchange(state.isWidened, true)) return;
  includeAll(escaping_, std::exchange(state.targets, {}));
  enqueue(variable);
  state.targets.insert(memory_.startOf(Memory::outside));
  state.fresh = state.targets;
}

void PointsTo::passOn(Variable variable) {
  keepToBudget();
  widenIfLarge(variable);
  State& state = states_[variable];
  const SparseSet fresh = std::exchange(state.fresh, {});
  for (const Variable copy : state.copies) includeAll(leaderOf(copy), fresh);
  for (const uint32_t rule : state.rules) apply(rules_[rule], fresh);
}

void PointsTo::solve(uint64_t budget, const std::function<void()>& poll) {
  budget_ = budget;
  connectNewCells();
  collapseCycles();
  while (!newRules_.empty() || !nextSweep_.empty()) {
    for (const auto& [variable, rule] : std::exchange(newRules_, {})) {
      widenIfLarge(leaderOf(variable));
      State& state = states_[leaderOf(variable)];
      state.rules.push_back(rule);
      apply(rules_[rule], state.targets.without(state.fresh));
    }
    // Looking for cycles costs as much as the graph is large, so it waits for as much other work.
    if (work_ - workAtCollapse_ > 2 * (states_.size() + copyCount_)) collapseCycles();

    sweep_ = decltype(sweep_)({}, std::exchange(nextSweep_, {}));
    while (!sweep_.empty()) {
      const auto [rank, variable] = sweep_.top();
      sweep_.pop();
      currentRank_ = rank;
      poll();
      passOn(variable);
    }
    currentRank_ = 0;
  }
}

void PointsTo::collapseCycles() {
  const uint32_t count = states_.size();
  std::vector<Edge> edges;
  edges.reserve(copyCount_ + rules_.size());
  std::vector<Variable> lastSource(count, none);
  for (Variable from = 0; from < count; ++from) {
    std::vector<Variable>& copies = states_[from].copies;
    for (Variable& to : copies) to = leaderOf(to);
    std::erase_if(copies, [&](Variable to) {
      return to == from || std::exchange(lastSource[to], from) == from;
    });
    for (const Variable to : copies) edges.emplace_back(from, to);
  }
  copyCount_ = edges.size();

  const std::vector<uint32_t> components = strongComponents(count, edges);
  std::vector<Variable> firstOf(count, none);
  for (Variable variable = 0; variable < count; ++variable) {
    Variable& first = firstOf[components[variable]];
    if (first == none)
      first = variable;
    else
      merge(first, variable);
  }
  ranks_ = components;
  nextSweep_.clear();
  for (Variable variable = 0; variable < count; ++variable)
    if (!states_[variable].fresh.empty()) nextSweep_.emplace_back(ranks_[variable], variable);
  workAtCollapse_ = work_;
}

void PointsTo::merge(Variable into, Variable from) {
  if (states_[into].isWidened || states_[from].isWidened) {
    widen(into);
    widen(from);
  }
  State& kept = states_[into];
  const State gone = std::exchange(states_[from], {});
  leaders_[from] = into;
  kept.fresh.unite(gone.fresh);
  kept.fresh.unite(gone.targets.without(kept.targets));
  kept.fresh.unite(kept.targets.without(gone.targets));
  kept.targets.unite(gone.targets);
  kept.copies.insert(kept.copies.end(), gone.copies.begin(), gone.copies.end());
  kept.rules.insert(kept.rules.end(), gone.rules.begin(), gone.rules.end());
}

} // namespace breakpath::taint::flow
