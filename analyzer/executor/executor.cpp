#include "analyzer/executor/executor.h"

#include "interp/semantics/control/execute.h"
#include "support/size.h"
#include "support/stopwatch.h"

#include <llvm/Support/BuryPointer.h>

#include <algorithm>
#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using interp::Ending;
using interp::Flow;
using interp::Incompleteness;

/// A path that does not fork comes back after this much, so that the searcher can choose again.
constexpr uint64_t workInTurn = 1 << 21;
constexpr uint64_t queryCostInTurn = 16;
/// The trace of a runaway recursion would take more memory than its frames.
constexpr size_t deepestTraced = 10'000;
constexpr int forksOfAudit = 32;
/// A bug that the process keeps failing to show is given up after so many tries.
constexpr unsigned mostAttempts = 8;

/// Those outside the library's headers, of which a proof promises nothing.
uint64_t ownWaysTaken(const interp::Environment& environment) {
  uint64_t count = 0;
  for (ir::FunctionId id{}; id < environment.image.program.functions.size(); ++id)
    if (!environment.image.program.functions[id].isLibrary)
      for (const unsigned ways : environment.coverage.waysIn(id)) count += std::popcount(ways);
  return count;
}

} // namespace

Executor::Executor(interp::Environment& environment, SeedMap& seedMap, Searcher& searcher,
                   std::vector<Observer*> observers, const Options& options)
    : environment_(environment), seedMap_(seedMap), searcher_(searcher),
      observers_(std::move(observers)), options_(options),
      merger_(options.coverage, environment_.terms, environment_.solver, environment_.subObjects) {
  seedMap.onLost = [this] {
    incomplete(
        {Incompleteness::Unsupported, "an unfinished path was not found again where it was"});
  };
}

void Executor::add(interp::State root, std::vector<suite::Subtree> subtrees) {
  Path path{nextId_++, std::move(root)};
  path.seeds = seedMap_.start(path.state, std::move(subtrees));
  tell(&Observer::started, path);
  push(std::move(path));
}

void Executor::push(Path path, Searcher::Arrival arrival) {
  searcher_.add(waiting_.emplace(path.id, std::move(path)).first->second, arrival);
}

Path Executor::take(const Path& path) {
  if (!deferrals_.remove(path.id)) searcher_.remove(path);
  return std::move(waiting_.extract(path.id).mapped());
}

void Executor::run(const std::function<bool()>& goesOn) {
  while (!waiting_.empty() && !(options_.stopsAtFinding && !confirmed_.empty()) && goesOn()) {
    const Stopwatch stopwatch(time_);
    progress_.waysTaken = environment_.coverage.waysTaken();
    const std::optional<uint64_t> retried =
        deferrals_.select(progress_, waiting_.size() > deferrals_.size());
    Path path = take(retried ? waiting_.at(*retried) : searcher_.select(progress_));
    current_ = &path;
    const Turn turn = follow(path, searcher_.forksInTurn());
    current_ = nullptr;
    tell(turn == Turn::Ended ? &Observer::removed : &Observer::paused, path);
    if (turn == Turn::Suspended) {
      push(std::move(path), Searcher::Arrival::Suspended);
    } else if (turn == Turn::Deferred) {
      deferrals_.add(path.id, lineOf(path.state));
      waiting_.emplace(path.id, std::move(path));
    }
  }
}

Deferrals::Line Executor::lineOf(const interp::State& state) const {
  const ir::Place place = environment_.image.placeOf(state).value_or(ir::Place{});
  return {place.file, place.begin.line};
}

solver::Effort Executor::effortAt(const interp::State& state) {
  return deferrals_.effortAt([&] { return lineOf(state); });
}

std::vector<const interp::State*> Executor::unfinishedWithNewBranch() const {
  std::vector<const interp::State*> states;
  for (const auto& [id, path] : waiting_)
    if (path.state.coversNewBranch && !path.audit) states.push_back(&path.state);
  return states;
}

Executor::Turn Executor::follow(Path& path, uint32_t forks) {
  interp::State& state = path.state;
  const solver::SolverStatistics before = environment_.solver.statistics();
  const uint64_t workBefore = state.work;
  const interp::Bounds bounds{std::min(state.depth + forks, options_.maxDepth),
                              state.work + workInTurn, before.queryCost + queryCostInTurn};
  seedMap_.attend(path.seeds, state);
  isTraced_ = merger_.wantsTraces() && !path.audit && state.frames.size() < deepestTraced;
  // Only what follows a traced fork is carried back.
  if (!isTraced_ || !path.trail.junction)
    path.trail = {
        .trace = {.isRecording = false}, .turns = path.trail.turns, .isSafe = path.trail.isSafe};
  const bool auditsCpp = path.audit && !state.coversNewBranch && environment_.image.program.hasCpp;
  const uint64_t ownWays = auditsCpp ? ownWaysTaken(environment_) : 0;
  const Ending ending =
      interp::follow({environment_, *this, state, bounds, isTraced_ ? &path.trail.trace : nullptr});
  if (auditsCpp && state.coversNewBranch)
    state.coversNewBranch = ownWaysTaken(environment_) != ownWays;
  seedMap_.advance();
  progress_.work += state.work - workBefore;

  const bool isUnfinished = ending.reason == Ending::Suspended ||
                            ending.reason == Ending::Deferred || ending.reason == Ending::Cancelled;
  const bool isTooDeep = ending.reason == Ending::Suspended && state.depth >= options_.maxDepth &&
                         state.work < bounds.work;
  if (isTooDeep)
    incomplete({Incompleteness::Limit, fmt::format("a path has more than {} (--max-depth)",
                                                   counted(options_.maxDepth, "fork"))});
  if (!isUnfinished && ending.reason != Ending::Stopped) end(path, ending);
  progress_.hardQueries += environment_.solver.statistics().hardQueries - before.hardQueries;
  progress_.queryCost += environment_.solver.statistics().queryCost - before.queryCost;
  if (!isUnfinished || isTooDeep) return Turn::Ended;
  return ending.reason == Ending::Deferred ? Turn::Deferred : Turn::Suspended;
}

void Executor::end(Path& path, const Ending& ending) {
  if (path.audit) {
    if (path.state.coversNewBranch)
      incomplete({Incompleteness::Divergence,
                  "a path that was merged takes a branch that no other path has"});
    return;
  }
  // Like a side that is not followed, it gives the forks above it no merge formula.
  if (std::exchange(isSkipped_, false)) return tell(&Observer::skipped, path);
  const bool isAbandoned = ending.reason == Ending::Abandoned;
  Leaf leaf{path.state, isAbandoned ? SeedMap::Arrivals{} : seedMap_.arrivals()};
  tell(&Observer::ended, path, ending, leaf);
  if (ending.reason != Ending::Merged) {
    if (leaf.seeds.isWanted && !isAbandoned) merger_.finish(path.trail, path.state);
    return;
  }
  ++progress_.merges;
  // A path that merged at a loop rests on a turn that is still being explored, so it is no fault if
  // it gets somewhere first.
  if (!environment_.options.verify || std::exchange(mergedAtLoop_, false)) return;
  path.state.coversNewBranch = false;
  push({.id = nextId_++,
        .state = std::move(path.state),
        .audit = std::make_shared<int>(forksOfAudit)});
}

std::vector<suite::Subtree> Executor::open() const {
  std::vector<suite::Subtree> subtrees;
  for (const auto& [id, path] : waiting_)
    if (!path.audit)
      std::ranges::move(seedMap_.subtreesOf(path.seeds, path.state), std::back_inserter(subtrees));
  return subtrees;
}

std::vector<suite::Subtree> Executor::giveAway() {
  const Path& shallowest = std::ranges::min_element(waiting_, {}, [](const auto& each) {
                             return each.second.state.depth;
                           })->second;
  if (shallowest.audit) return {};
  // Its fork never hears of it again, and so gets no merge formula.
  const Path path = take(shallowest);
  tell(&Observer::removed, path);
  std::vector<suite::Subtree> subtrees = seedMap_.subtreesOf(path.seeds, path.state);
  subtrees.front().siblings = seedMap_.siblingsOf(path.seeds);
  return subtrees;
}

void Executor::giveUp(std::string limit) {
  incomplete({Incompleteness::Limit, std::move(limit)});
  while (!waiting_.empty()) tell(&Observer::removed, take(waiting_.rbegin()->second));
}

void Executor::leak() { llvm::BuryPointer(new auto(std::exchange(waiting_, {}))); }

Flow Executor::forked(interp::State&& state, interp::Trace&& firstEvent) {
  Path other{.id = nextId_++, .state = std::move(state), .audit = current_->audit};
  SeedMap::Fork fork = seedMap_.split(other.state);
  // A side that is not followed never ends, so no fork above it gets a merge formula.
  other.trail = merger_.fork(current_->trail, isTraced_, other.state, std::move(firstEvent));
  // Audits must not change the order of the search.
  if (other.audit) {
    --*other.audit;
  } else {
    ++progress_.forks;
    tell(&Observer::forked, *current_, other);
  }
  if (fork.falseSide) {
    other.seeds = std::move(*fork.falseSide);
    push(std::move(other));
  } else {
    tell(&Observer::removed, other);
  }
  return fork.wantsTrueSide ? Flow::Continue : Flow::Stop;
}

bool Executor::mergesAtDecision(interp::ExecutionContext& context) {
  isSkipped_ = options_.skips && seedMap_.advance().isInside() && options_.skips(*current_);
  if (isSkipped_) return true;
  // Where the audit's own forks are used up and no formula fits, it goes on until one does.
  return (!current_->audit || *current_->audit <= 0) && seedMap_.advance().isInside() &&
         merger_.mergesAtDecision(current_->trail, context);
}

bool Executor::mergesAtLoop(interp::ExecutionContext& context) {
  return !current_->audit && seedMap_.advance().isInside() &&
         (mergedAtLoop_ = merger_.mergesAtLoop(current_->trail, context));
}

std::optional<Ending::Reason> Executor::endsAtLoopHead(interp::ExecutionContext& context,
                                                       uint64_t turns) {
  const bool isAudit = current_->audit != nullptr;
  if ((isAudit && *current_->audit > 0) || !merger_.wantsProof(context, turns, isAudit) ||
      !seedMap_.advance().isInside())
    return std::nullopt;
  const std::optional<Ending::Reason> reason = merger_.prove(current_->trail, context, isAudit);
  progress_.proofs += !isAudit && reason;
  progress_.waitsForCoverage += !isAudit && reason == Ending::Suspended;
  return reason;
}

bool Executor::wantsFinding(interp::BugKind kind, const ir::Place& place) {
  const BugKey key(kind, place);
  // On the way to a subtree, whoever came this way first has seen to it.
  return seedMap_.advance().goals.empty() && !confirmed_.contains(key) &&
         attempts_[key]++ < mostAttempts;
}

Flow Executor::reachedBug(const interp::State& witness, interp::BugKind kind,
                          const ir::Place& place, std::optional<interp::Finding>&& finding) {
  if (current_->audit && !finding) return Flow::Continue;
  if (current_->audit && options_.coverage != merge::Coverage::Branch)
    incomplete({Incompleteness::Divergence,
                "a path that was merged has a bug that no other path has", finding->location});
  const BugKey key(kind, place);
  if (finding) confirmed_.insert(key);
  // What `witness` has met beyond the path is the failing check, and then wishes for its input.
  const std::vector<solver::Expr> own =
      witness.condition.conditions(current_->state.condition.size());
  BugLeaf leaf{{witness, seedMap_.arrivals(own.empty() ? solver::Expr{} : own.front())},
               kind,
               place,
               confirmed_.contains(key),
               std::move(finding)};
  if (leaf.finding) tell(&Observer::describe, *current_, leaf);
  tell(&Observer::reachedBug, *current_, leaf);
  if (leaf.seeds.isEndOfRange || (leaf.finding && options_.stopsAtFinding)) return Flow::Stop;

  const interp::Frame* frame = witness.frames.empty() ? nullptr : &*witness.frames.back();
  if (!leaf.isConfirmed) merge::Merger::spoil(current_->trail);
  // In a system header, one node has a different place for each caller.
  else if (frame && kind != interp::BugKind::Leak &&
           frame->awaits == interp::Frame::Awaits::Nothing && frame->place().file == place.file)
    merger_.bugFound(*frame, kind);
  return Flow::Continue;
}

void Executor::incomplete(const Incompleteness& reason) {
  if (current_ && current_->trail.isSafe && reason.wanted && !reason.wanted->channel) return;
  // These two leave out no input of the path, so what its subtree shows still holds.
  const bool losesInputs =
      reason.kind != Incompleteness::Unchecked && reason.kind != Incompleteness::NarrowInput;
  if (current_ && losesInputs) merge::Merger::spoil(current_->trail);
  tell(&Observer::incomplete, current_ && !current_->audit ? current_ : nullptr, reason,
       knownReasons_.insert(reason.key()).second);
}

void Executor::asks(Labels labels, std::optional<bool> onlyAnswer) {
  if (!current_->audit) tell(&Observer::asks, *current_, labels, onlyAnswer);
}

void Executor::concretized(solver::Expr holds) {
  // On the way to a subtree, whoever came this way first has counted it.
  if (!current_->audit && seedMap_.advance().goals.empty())
    tell(&Observer::concretized, *current_, holds);
}

void Executor::nondetCall(const std::string& function, interp::State&) {
  if (!current_->audit) tell(&Observer::nondetCall, *current_, function);
}

} // namespace breakpath::analyzer
