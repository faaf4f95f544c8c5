#include "analyzer/guide.h"

#include "solver/terms/bits.h"
#include "support/error.h"

#include <algorithm>

namespace breakpath::analyzer {
namespace {

using solver::Expr;

template <typename Item, typename Moves>
void moveIf(std::vector<Item>& from, std::vector<Item>& to, Moves moves) {
  std::erase_if(from, [&](const Item& item) { return moves(item) && (to.push_back(item), true); });
}

void addSibling(Bearings& bearings, const solver::Model& model) {
  constexpr uint32_t mostSiblings = 128;
  const uint32_t count = bearings.siblings ? bearings.siblings->count : 0;
  if (count < mostSiblings)
    bearings.siblings = std::make_shared<Bearings::Sibling>(
        Bearings::Sibling{model, std::move(bearings.siblings), count + 1});
}

uint64_t siteOf(const interp::State& state) {
  if (state.frames.empty()) return 0;
  return uint64_t{state.frames.back()->routine->id} << 32 | state.frames.back()->pc;
}

} // namespace

Guide::Guide(const solver::Context& context, const interp::InputOptions& input,
             const Suite& earlier, const Range& range, Answers& answers,
             std::function<void()> onLost)
    : seeds_(context), earlier_(earlier), answers_(answers), onLost_(std::move(onLost)) {
  for (const auto& [name, test] : earlier.tests) {
    root_.seeds.push_back(seeds_.add(assignmentOf(test.input, input)));
    tests_.push_back(&test);
  }
  for (const Assignment& merged : earlier.mergedInputs) root_.seeds.push_back(seeds_.add(merged));
  if (range.from) root_.from = seeds_.add(*range.from);
  if (range.to) root_.to = seeds_.add(*range.to);
}

void Guide::addLead(const Assignment& input) {
  root_.seeds.push_back(seeds_.add(input));
  if (!firstLead_) firstLead_ = root_.seeds.back();
}

Bearings Guide::start(interp::State& root, std::vector<Subtree> subtrees) {
  Bearings bearings = root_;
  for (Subtree& subtree : subtrees) {
    const SeedId seed = seeds_.add(subtree.input);
    for (const Assignment& sibling : std::exchange(subtree.siblings, {}))
      bearings.seeds.push_back(seeds_.add(sibling));
    bearings.goals.push_back({std::make_shared<Subtree>(std::move(subtree)), seed});
  }
  attend(bearings, root);
  bearings_ = nullptr;
  state_ = nullptr;
  return bearings;
}

void Guide::attend(Bearings& bearings, interp::State& state) {
  bearings_ = &bearings;
  state_ = &state;
  steer(catchUp(), state);
}

const Bearings& Guide::catchUp() {
  Bearings& bearings = *bearings_;
  if (!bearings.seeds.empty() || !bearings.isInside()) {
    enterIfArrived();
    for (const Expr condition : state_->condition.conditions(bearings.conditionsSeen))
      narrow(condition);
  }
  bearings.conditionsSeen = state_->condition.size();
  return bearings;
}

void Guide::narrow(Expr condition) {
  Bearings& bearings = *bearings_;
  const auto leaves = [&](SeedId seed) { return !seeds_.satisfies(seed, condition); };
  std::erase_if(bearings.seeds, leaves);
  // Where a value was fixed, the order of paths is not known. Both ranges then take the rest.
  if (bearings.from && leaves(*bearings.from)) bearings.from.reset();
  if (bearings.to && leaves(*bearings.to)) bearings.to.reset();
  if (std::erase_if(bearings.goals, [&](const auto& goal) { return leaves(goal.seed); }) > 0)
    onLost_();
  ++bearings.conditionsSeen;
  enterIfArrived();
}

void Guide::enterIfArrived() {
  Bearings& bearings = *bearings_;
  const auto reached = std::ranges::find_if(bearings.goals, [&](const Bearings::Goal& goal) {
    return goal.subtree->conditions <= bearings.conditionsSeen;
  });
  if (reached == bearings.goals.end()) return;
  if (reached->subtree->route != bearings.route) onLost_();
  state_->coversNewBranch |= reached->subtree->coversNewBranch;
  bearings.goals.clear();
}

/// A value that has to be fixed is then fixed as it was when the subtree was first reached.
void Guide::steer(const Bearings& bearings, interp::State& state) {
  if (!bearings.goals.empty())
    state.model = seeds_.model(bearings.goals.front().seed);
  else if (isLed(bearings))
    state.model = seeds_.model(bearings.seeds.back());
}

Guide::Fork Guide::split(interp::State& falseSide) {
  catchUp();
  Bearings& own = *bearings_;
  const uint64_t route = solver::mixHash(own.route, siteOf(falseSide));
  own.route = solver::mixHash(route, 1);
  Bearings other{.conditionsSeen = ++own.conditionsSeen, .route = solver::mixHash(route, 0)};
  other.siblings = own.siblings;
  addSibling(other, state_->model);
  addSibling(own, falseSide.model);
  if (own.seeds.empty() && own.isInside()) return {true, std::move(other)};

  const Expr condition = falseSide.condition.conditions(other.conditionsSeen - 1).front();
  const auto goesFalse = [&](SeedId seed) { return seeds_.satisfies(seed, condition); };
  const bool hadGoals = !own.goals.empty();
  moveIf(own.seeds, other.seeds, goesFalse);
  moveIf(own.goals, other.goals, [&](const auto& goal) { return goesFalse(goal.seed); });
  if (own.from && goesFalse(*own.from)) other.from = std::exchange(own.from, {});
  if (own.to && goesFalse(*own.to)) other.to = std::exchange(own.to, {});
  if (other.from && own.to)
    throw UserError("the range's first test comes after its last", "swap them in --range");
  steer(own, *state_);

  Fork fork{.wantsTrueSide = !other.from && (!hadGoals || !own.goals.empty())};
  if (!own.to && (!hadGoals || !other.goals.empty())) fork.falseSide = std::move(other);
  return fork;
}

Guide::Leaf Guide::leaf(Expr condition) {
  const Bearings& bearings = catchUp();
  const auto endsHere = [&](SeedId seed) {
    return !condition || seeds_.satisfies(seed, condition);
  };
  Leaf leaf{.isEndOfRange = bearings.to && endsHere(*bearings.to)};
  leaf.isWanted =
      bearings.goals.empty() && !leaf.isEndOfRange && (!bearings.from || endsHere(*bearings.from));
  if (!condition && !bearings.goals.empty()) onLost_();
  if (const auto seed = std::ranges::find_if(bearings.seeds, endsHere);
      seed != bearings.seeds.end()) {
    leaf.seed = *seed;
    if (*seed < tests_.size()) leaf.test = tests_[*seed];
  }
  return leaf;
}

std::vector<Subtree> Guide::subtreesOf(const Bearings& bearings, const interp::State& state) const {
  std::vector<Subtree> subtrees;
  subtrees.reserve(bearings.goals.size() + 1);
  for (const Bearings::Goal& goal : bearings.goals) subtrees.push_back(*goal.subtree);
  if (subtrees.empty())
    subtrees.push_back({seeds_.assignmentOf(state.model), state.condition.size(), bearings.route,
                        state.coversNewBranch});
  return subtrees;
}

std::vector<Assignment> Guide::siblingsOf(const Bearings& bearings) const {
  std::vector<Assignment> inputs;
  for (const auto* each = bearings.siblings.get(); each != nullptr; each = each->earlier.get())
    inputs.push_back(seeds_.assignmentOf(each->model));
  return inputs;
}

const std::string* Guide::find(const std::string& key) {
  for (const Answers* known : {&earlier_.answers, &std::as_const(learned_)})
    if (const auto found = known->find(key); found != known->end()) return &found->second;
  return nullptr;
}

const solver::Model* Guide::suggest(std::span<const Expr> conditions) {
  if (bearings_ == nullptr) return nullptr;
  const auto fits = [&](SeedId seed) {
    // The newest condition is the question, and the likeliest to fail.
    return std::all_of(conditions.rbegin(), conditions.rend(),
                       [&](Expr condition) { return seeds_.satisfies(seed, condition); });
  };
  for (const Bearings::Goal& goal : bearings_->goals)
    if (fits(goal.seed)) return &seeds_.model(goal.seed);
  for (const std::optional<SeedId>& bound : {bearings_->from, bearings_->to})
    if (bound && fits(*bound)) return &seeds_.model(*bound);
  const auto seed = std::ranges::find_if(bearings_->seeds, fits);
  return seed == bearings_->seeds.end() ? nullptr : &seeds_.model(*seed);
}

} // namespace breakpath::analyzer
