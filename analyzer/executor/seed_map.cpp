#include "analyzer/executor/seed_map.h"

#include "analyzer/executor/keys.h"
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

void addSibling(PathSeeds& seeds, const solver::Model& model) {
  constexpr uint32_t mostSiblings = 128;
  const uint32_t count = seeds.siblings ? seeds.siblings->count : 0;
  if (count < mostSiblings)
    seeds.siblings = std::make_shared<PathSeeds::Sibling>(
        PathSeeds::Sibling{model, std::move(seeds.siblings), count + 1});
}

uint64_t siteOf(const interp::State& state) {
  return state.frames.empty() ? 0 : keyOfNode(*state.frames.back());
}

} // namespace

void SeedMap::addSuite(const suite::Suite& earlier, const interp::InputOptions& input) {
  for (const auto& [name, test] : earlier.tests) {
    root_.inputs.push_back(seeds_.add(assignmentOf(test.input, input)));
    tests_.push_back(&test);
  }
  for (const suite::Assignment& merged : earlier.mergedInputs)
    root_.inputs.push_back(seeds_.add(merged));
}

void SeedMap::setRange(const suite::Range& range) {
  if (range.from) root_.from = seeds_.add(*range.from);
  if (range.to) root_.to = seeds_.add(*range.to);
}

PathSeeds SeedMap::start(interp::State& root, std::vector<suite::Subtree> subtrees) {
  PathSeeds seeds = root_;
  for (suite::Subtree& subtree : subtrees) {
    const SeedId seed = seeds_.add(subtree.input);
    for (const suite::NamedModel& sibling : std::exchange(subtree.siblings, {}))
      seeds.inputs.push_back(seeds_.add(sibling));
    seeds.goals.push_back({std::make_shared<suite::Subtree>(std::move(subtree)), seed});
  }
  attend(seeds, root);
  pathSeeds_ = nullptr;
  state_ = nullptr;
  return seeds;
}

void SeedMap::attend(PathSeeds& seeds, interp::State& state) {
  pathSeeds_ = &seeds;
  state_ = &state;
  steer(advance(), state);
}

const PathSeeds& SeedMap::advance() {
  PathSeeds& seeds = *pathSeeds_;
  if (!seeds.inputs.empty() || !seeds.isInside()) {
    enterIfArrived();
    for (const Expr condition : state_->condition.conditions(seeds.conditionsSeen))
      narrow(condition);
  }
  seeds.conditionsSeen = state_->condition.size();
  return seeds;
}

void SeedMap::narrow(Expr condition) {
  PathSeeds& seeds = *pathSeeds_;
  const auto leaves = [&](SeedId seed) { return !seeds_.satisfies(seed, condition); };
  std::erase_if(seeds.inputs, leaves);
  // Where a value was concretized, the order of paths is not known. Both ranges then take the rest.
  if (seeds.from && leaves(*seeds.from)) seeds.from.reset();
  if (seeds.to && leaves(*seeds.to)) seeds.to.reset();
  if (std::erase_if(seeds.goals, [&](const auto& goal) { return leaves(goal.seed); }) > 0) onLost();
  ++seeds.conditionsSeen;
  enterIfArrived();
}

void SeedMap::enterIfArrived() {
  PathSeeds& seeds = *pathSeeds_;
  const auto reached = std::ranges::find_if(seeds.goals, [&](const PathSeeds::Goal& goal) {
    return goal.subtree->conditions <= seeds.conditionsSeen;
  });
  if (reached == seeds.goals.end()) return;
  if (reached->subtree->route != seeds.route) onLost();
  state_->coversNewBranch |= reached->subtree->coversNewBranch;
  seeds.goals.clear();
}

/// A value that has to be concretized then gets the value that it had when the subtree was first
/// reached.
void SeedMap::steer(const PathSeeds& seeds, interp::State& state) {
  if (!seeds.goals.empty()) state.model = seeds_.model(seeds.goals.front().seed);
}

SeedMap::Fork SeedMap::split(interp::State& falseSide) {
  advance();
  PathSeeds& own = *pathSeeds_;
  const uint64_t route = solver::mixHash(own.route, siteOf(falseSide));
  own.route = solver::mixHash(route, 1);
  PathSeeds other{.conditionsSeen = ++own.conditionsSeen, .route = solver::mixHash(route, 0)};
  other.siblings = own.siblings;
  addSibling(other, state_->model);
  addSibling(own, falseSide.model);
  if (own.inputs.empty() && own.isInside()) return {true, std::move(other)};

  const Expr condition = falseSide.condition.conditions(other.conditionsSeen - 1).front();
  const auto goesFalse = [&](SeedId seed) { return seeds_.satisfies(seed, condition); };
  const bool hadGoals = !own.goals.empty();
  moveIf(own.inputs, other.inputs, goesFalse);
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

SeedMap::Arrivals SeedMap::arrivals(Expr condition) {
  const PathSeeds& seeds = advance();
  const auto endsHere = [&](SeedId seed) {
    return !condition || seeds_.satisfies(seed, condition);
  };
  Arrivals arrivals{.isEndOfRange = seeds.to && endsHere(*seeds.to)};
  arrivals.isWanted =
      seeds.goals.empty() && !arrivals.isEndOfRange && (!seeds.from || endsHere(*seeds.from));
  if (!condition && !seeds.goals.empty()) onLost();
  if (const auto seed = std::ranges::find_if(seeds.inputs, endsHere); seed != seeds.inputs.end()) {
    arrivals.seed = &seeds_.model(*seed);
    if (*seed < tests_.size()) arrivals.test = tests_[*seed];
  }
  return arrivals;
}

std::vector<suite::Subtree> SeedMap::subtreesOf(const PathSeeds& seeds,
                                                const interp::State& state) const {
  std::vector<suite::Subtree> subtrees;
  subtrees.reserve(seeds.goals.size() + 1);
  for (const PathSeeds::Goal& goal : seeds.goals) subtrees.push_back(*goal.subtree);
  if (subtrees.empty())
    subtrees.push_back(
        {seeds_.named(state.model), state.condition.size(), seeds.route, state.coversNewBranch});
  return subtrees;
}

std::vector<suite::NamedModel> SeedMap::siblingsOf(const PathSeeds& seeds) const {
  std::vector<suite::NamedModel> inputs;
  for (const auto* each = seeds.siblings.get(); each != nullptr; each = each->earlier.get())
    inputs.push_back(seeds_.named(each->model));
  return inputs;
}

std::vector<const suite::Test*> SeedMap::testsOf(const PathSeeds& seeds) const {
  std::vector<const suite::Test*> tests;
  for (const SeedId seed : seeds.inputs)
    if (seed < tests_.size()) tests.push_back(tests_[seed]);
  return tests;
}

const solver::Model* SeedMap::suggest(std::span<const Expr> conditions) {
  if (pathSeeds_ == nullptr) return nullptr;
  const auto fits = [&](SeedId seed) {
    // The newest condition is the question, and the likeliest to fail.
    return std::all_of(conditions.rbegin(), conditions.rend(),
                       [&](Expr condition) { return seeds_.satisfies(seed, condition); });
  };
  for (const PathSeeds::Goal& goal : pathSeeds_->goals)
    if (fits(goal.seed)) return &seeds_.model(goal.seed);
  for (const std::optional<SeedId>& bound : {pathSeeds_->from, pathSeeds_->to})
    if (bound && fits(*bound)) return &seeds_.model(*bound);
  const auto seed = std::ranges::find_if(pathSeeds_->inputs, fits);
  return seed == pathSeeds_->inputs.end() ? nullptr : &seeds_.model(*seed);
}

} // namespace breakpath::analyzer
