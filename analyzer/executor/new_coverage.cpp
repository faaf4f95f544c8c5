#include "analyzer/executor/new_coverage.h"

#include "solver/terms/bits.h"

#include <algorithm>
#include <ranges>

namespace breakpath::analyzer {
namespace {

uint64_t placeOf(const interp::Frame& frame) {
  return uint64_t{frame.routine->id} << 32 | frame.pc;
}

/// A switch asks about one label after another, and each is a side of its own.
uint64_t sideOf(const interp::State& state) {
  return state.frames.empty()
             ? 0
             : solver::mixHash(placeOf(*state.frames.back()), state.settled.size());
}

uint64_t contextOf(const interp::State& state) {
  constexpr int mostFrames = 4;
  uint64_t hash = 0;
  for (const auto& frame : state.frames | std::views::reverse | std::views::take(mostFrames))
    hash = solver::mixHash(hash, placeOf(*frame));
  return hash;
}

} // namespace

void NewCoverageHeuristic::add(const interp::State& state, Ticket ticket) {
  const uint64_t sideKey = sideOf(state);
  const uint64_t contextKey = contextOf(state);
  Side& side = sides_.members[sideKey];
  Context& context = side.contexts.members[contextKey];
  context.tickets.push_back(ticket);
  side.contexts.waiting.emplace(context.turns, contextKey);
  sides_.waiting.emplace(side.turns, sideKey);
}

std::optional<NewCoverageHeuristic::Ticket> NewCoverageHeuristic::next() {
  if (sides_.waiting.empty()) return std::nullopt;
  Rota<Context>& contexts = sides_.members[sides_.waiting.begin()->second].contexts;
  std::vector<Ticket>& tickets = contexts.members[contexts.waiting.begin()->second].tickets;
  // The shallowest of a few: it has the most input left, and chance keeps the choice varied.
  const unsigned nondetCalls = 1U << random_() % 5;
  size_t chosen = random_() % tickets.size();
  for (unsigned i = 1; i < nondetCalls; ++i)
    if (const size_t other = random_() % tickets.size(); tickets[other] < tickets[chosen])
      chosen = other;
  const Ticket ticket = std::exchange(tickets[chosen], tickets.back());
  tickets.pop_back();
  if (tickets.empty()) contexts.waiting.erase(contexts.waiting.begin());
  if (contexts.waiting.empty()) sides_.waiting.erase(sides_.waiting.begin());
  return ticket;
}

void NewCoverageHeuristic::noteTurn(const interp::State& state) {
  Side& side = sides_.members[lastSide_ = sideOf(state)];
  const uint64_t context = contextOf(state);
  side.contexts.setTurns(context, side.contexts.members[context].turns + 1);
  sides_.setTurns(lastSide_, side.turns + 1);
}

bool NewCoverageHeuristic::isUntried(const interp::State& state) const {
  const auto side = sides_.members.find(sideOf(state));
  return side == sides_.members.end() || side->second.turns == 0;
}

void NewCoverageHeuristic::reward() {
  sides_.setTurns(lastSide_, sides_.members[lastSide_].turns / 2);
}

} // namespace breakpath::analyzer
