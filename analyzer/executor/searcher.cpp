#include "analyzer/executor/searcher.h"

#include <algorithm>

namespace breakpath::analyzer {

void Searcher::push(OpenPath path) {
  forksWithoutNews_ += !path.audit;
  stack_.push_back(std::move(path));
}

void Searcher::putBack(OpenPath path) {
  stack_.push_back(std::move(path));
  goesOn_ = true;
}

void Searcher::putAside(OpenPath& path) {
  // A path that loops without forking sinks too, or it would be the shallowest for ever.
  const uint32_t rank = path.state.depth + static_cast<uint32_t>(path.state.work >> 22);
  const NewCoverageHeuristic::Ticket ticket{rank, nextSerial_++};
  heuristic_.add(path.state, ticket);
  setAside_.emplace(ticket, std::move(path));
}

void Searcher::startRound(uint64_t effort) {
  const bool findsNews = lastNews_ >= effort / 4;
  roundLength_ += firstRound / 8;
  breadthEnd_ = effort + firstRound / 2;
  spellEnd_ = breadthEnd_ + (findsNews ? 4 * roundLength_ : roundLength_ / 8);
  roundEnd_ = spellEnd_ + (findsNews ? roundLength_ / 4 : roundLength_);
}

OpenPath Searcher::startProbe() {
  while (const auto ticket = heuristic_.next())
    if (auto found = setAside_.extract(*ticket)) return std::move(found.mapped());
  return std::move(setAside_.extract(setAside_.begin()).mapped());
}

/// It counts forks, as an update makes the same ones, but not the same effort.
void Searcher::raiseUntried() {
  constexpr uint64_t patience = 256;
  if (forksWithoutNews_ < patience) return;
  forksWithoutNews_ = 0;
  const auto untried = std::ranges::find_if(stack_, [&](const OpenPath& path) {
    return !path.audit && heuristic_.isUntried(path.state);
  });
  if (untried == stack_.end()) return;
  std::rotate(untried, untried + 1, stack_.end());
  goesOn_ = false;
}

OpenPath Searcher::choose(uint64_t effort) {
  // A round's bound on depth leaves it the effort to finish some of the paths that it opens.
  while (!stack_.empty() &&
         stack_.back().state.depth > stack_.front().state.depth + roundLength_ / 2) {
    putAside(stack_.back());
    stack_.pop_back();
    goesOn_ = false;
  }
  if (effort >= roundEnd_) startRound(effort);
  // Only a path that ends leaves a test of what it has covered.
  const uint64_t grace = goesOn_ && stack_.back().state.coversNewBranch ? firstRound : 0;
  if (effort < spellEnd_ && !(goesOn_ && effort < probeEnd_ + grace)) {
    for (OpenPath& path : stack_) putAside(path);
    stack_.clear();
    goesOn_ = false;
    if (effort < breadthEnd_) return takeShallowest();
    probeEnd_ = effort + firstRound / 4;
    return startProbe();
  }
  if (stack_.empty()) return std::move(setAside_.extract(setAside_.begin()).mapped());
  if (effort >= spellEnd_) raiseUntried();
  OpenPath next = std::move(stack_.back());
  stack_.pop_back();
  return next;
}

OpenPath Searcher::pop(uint64_t effort, uint64_t coverage) {
  if (std::exchange(coverage_, coverage) != coverage) {
    lastNews_ = effort;
    forksWithoutNews_ = 0;
    heuristic_.reward();
  }
  OpenPath next = choose(effort);
  if (!std::exchange(goesOn_, false)) heuristic_.noteTurn(next.state);
  return next;
}

OpenPath Searcher::takeShallowest() {
  const auto lowest =
      std::ranges::min_element(stack_, {}, [](const OpenPath& path) { return path.state.depth; });
  if (lowest == stack_.end() ||
      (!setAside_.empty() && setAside_.begin()->first.first <= lowest->state.depth))
    return std::move(setAside_.extract(setAside_.begin()).mapped());
  OpenPath path = std::move(*lowest);
  stack_.erase(lowest);
  return path;
}

std::optional<OpenPath> Searcher::take(const std::function<bool(const OpenPath&)>& isWanted) {
  const auto found = std::find_if(stack_.rbegin(), stack_.rend(), isWanted);
  if (found == stack_.rend()) return std::nullopt;
  OpenPath path = std::move(*found);
  stack_.erase(found.base() - 1);
  return path;
}

} // namespace breakpath::analyzer
