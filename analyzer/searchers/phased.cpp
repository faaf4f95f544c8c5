#include "analyzer/searchers/phased.h"

namespace breakpath::analyzer {
namespace {

uint64_t shareOf(uint64_t whole, double share) {
  return static_cast<uint64_t>(static_cast<double>(whole) * share);
}

} // namespace

void PhasedSearcher::add(const Path& path, Arrival arrival) {
  depthFirst_.add(path, arrival);
  goesOn_ |= arrival == Arrival::Suspended;
  forksWithoutNews_ += arrival == Arrival::New && !path.audit;
}

void PhasedSearcher::remove(const Path& path) {
  if (!breadthFirst_.has(path)) return depthFirst_.remove(path);
  breadthFirst_.remove(path);
  newCoverage_.remove(path);
}

const Path& PhasedSearcher::select(const SearchProgress& progress) {
  const uint64_t effort = effortOf(progress);
  if (std::exchange(waysTaken_, progress.waysTaken) != progress.waysTaken) {
    lastNews_ = effort;
    forksWithoutNews_ = 0;
    newCoverage_.reward();
  }
  if (std::exchange(waitsForCoverage_, progress.waitsForCoverage) != progress.waitsForCoverage)
    forksWithoutNews_ = weights_.patience;
  const Path& next = searcherFor(effort).select(progress);
  if (!std::exchange(goesOn_, false)) newCoverage_.noteTurn(next.state);
  return next;
}

uint64_t PhasedSearcher::effortOf(const SearchProgress& progress) {
  const uint64_t spent = progress.forks + progress.work / weights_.workPerUnit +
                         progress.hardQueries * weights_.unitsPerHardQuery +
                         progress.queryCost * weights_.unitsPerQueryCost;
  const bool mergesOften = progress.merges * weights_.forksPerMerge > progress.forks;
  charged_ += (spent - std::exchange(spent_, spent)) * (mergesOften ? 1 : weights_.mergingDiscount);
  return charged_ / weights_.mergingDiscount;
}

void PhasedSearcher::startRound(uint64_t effort) {
  const SearchWeights::Phases& phases = lastNews_ >= shareOf(effort, weights_.earlyShare)
                                            ? weights_.whileCoverageGrows
                                            : weights_.afterwards;
  roundLength_ += weights_.roundGrowth;
  breadthEnd_ = effort + weights_.breadthPhase;
  coverageEnd_ = breadthEnd_ + shareOf(roundLength_, phases.coverage);
  roundEnd_ = coverageEnd_ + shareOf(roundLength_, phases.depth);
}

void PhasedSearcher::setAside(const Path& path) {
  breadthFirst_.add(path, Arrival::New);
  newCoverage_.add(path, Arrival::New);
  goesOn_ = false;
}

void PhasedSearcher::raiseUntried() {
  if (forksWithoutNews_ < weights_.patience) return;
  forksWithoutNews_ = 0;
  std::vector<const Path*>& stack = depthFirst_.stack;
  const auto untried = std::ranges::find_if(
      stack, [&](const Path* path) { return !path->audit && newCoverage_.isUntried(path->state); });
  if (untried == stack.end()) return;
  std::rotate(untried, untried + 1, stack.end());
  goesOn_ = false;
}

Searcher& PhasedSearcher::searcherFor(uint64_t effort) {
  std::vector<const Path*>& stack = depthFirst_.stack;
  goesOn_ &= !stack.empty();
  for (;
       !stack.empty() && stack.back()->state.depth > stack.front()->state.depth +
                                                         shareOf(roundLength_, weights_.depthShare);
       stack.pop_back())
    setAside(*stack.back());
  if (effort >= roundEnd_) startRound(effort);
  const bool keepsTurn =
      goesOn_ && effort < turnEnd_ + (stack.back()->state.coversNewBranch ? weights_.timeToEnd : 0);
  if (effort < coverageEnd_ && !keepsTurn) {
    for (const Path* path : std::exchange(stack, {})) setAside(*path);
    if (effort < breadthEnd_) return breadthFirst_;
    turnEnd_ = effort + weights_.coverageTurn;
    return newCoverage_;
  }
  if (stack.empty()) return breadthFirst_;
  if (effort >= coverageEnd_) raiseUntried();
  return depthFirst_;
}

} // namespace breakpath::analyzer
