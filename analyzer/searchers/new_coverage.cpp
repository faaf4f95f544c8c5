#include "analyzer/searchers/new_coverage.h"

#include "analyzer/executor/keys.h"
#include "solver/terms/bits.h"

#include <ranges>

namespace breakpath::analyzer {
namespace {

/// A switch asks about one label after another, and each is a side of its own.
uint64_t sideOf(const interp::State& state) {
  return state.frames.empty()
             ? 0
             : solver::mixHash(keyOfNode(*state.frames.back()), state.settled.size());
}

uint64_t contextOf(const interp::State& state) {
  constexpr int mostFrames = 4;
  uint64_t hash = 0;
  for (const auto& frame : state.frames | std::views::reverse | std::views::take(mostFrames))
    hash = solver::mixHash(hash, keyOfNode(*frame));
  return hash;
}

} // namespace

void NewCoverageSearcher::add(const Path& path, Arrival arrival) {
  waiting_.add(path, arrival);
  const uint64_t sideKey = sideOf(path.state);
  const uint64_t contextKey = contextOf(path.state);
  Side& side = sides_.members[sideKey];
  Context& context = side.contexts.members[contextKey];
  context.ranks.push_back(waiting_.rankOf(path));
  side.contexts.waiting.emplace(context.turns, contextKey);
  sides_.waiting.emplace(side.turns, sideKey);
}

const Path& NewCoverageSearcher::select(const SearchProgress&) {
  while (true)
    if (const Path* path = waiting_.find(next())) return *path;
}

NewCoverageSearcher::Rank NewCoverageSearcher::next() {
  TurnQueue<Context>& contexts = sides_.members[sides_.waiting.begin()->second].contexts;
  std::vector<Rank>& ranks = contexts.members[contexts.waiting.begin()->second].ranks;
  // The shallowest of a few: it has the most input left, and chance keeps the choice varied.
  const unsigned samples = 1U << random_() % 5;
  size_t chosen = random_() % ranks.size();
  for (unsigned i = 1; i < samples; ++i)
    if (const size_t other = random_() % ranks.size(); ranks[other] < ranks[chosen]) chosen = other;
  const Rank rank = std::exchange(ranks[chosen], ranks.back());
  ranks.pop_back();
  if (ranks.empty()) contexts.waiting.erase(contexts.waiting.begin());
  if (contexts.waiting.empty()) sides_.waiting.erase(sides_.waiting.begin());
  return rank;
}

void NewCoverageSearcher::noteTurn(const interp::State& state) {
  Side& side = sides_.members[lastSide_ = sideOf(state)];
  const uint64_t context = contextOf(state);
  side.contexts.setTurns(context, side.contexts.members[context].turns + 1);
  sides_.setTurns(lastSide_, side.turns + 1);
}

bool NewCoverageSearcher::isUntried(const interp::State& state) const {
  const auto side = sides_.members.find(sideOf(state));
  return side == sides_.members.end() || side->second.turns == 0;
}

void NewCoverageSearcher::reward() {
  sides_.setTurns(lastSide_, sides_.members[lastSide_].turns / 2);
}

} // namespace breakpath::analyzer
