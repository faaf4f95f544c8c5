#include "analyzer/executor/executor.h"

#include "analyzer/executor/limits.h"
#include "interp/semantics/context/engine.h"
#include "suite/files/corpus.h"
#include "support/size.h"
#include "support/stopwatch.h"

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using interp::Ending;
using interp::Incompleteness;

/// A path comes back this often, so that the searcher can decide whether it goes on.
constexpr uint32_t forksAtATime = 16;
constexpr uint64_t workAtATime = 1 << 21;
constexpr uint64_t queryCostAtATime = 16;
constexpr int forksOfAudit = 32;
/// They only spare the solver after a change, so a suite need not keep all.
constexpr uint64_t mostMergedInputs = 10'000;

solver::SolverOptions withQueryCache(solver::SolverOptions options,
                                     solver::QueryCache& queryCache) {
  options.queryCache = &queryCache;
  return options;
}

} // namespace

Executor::Executor(const Exploration& exploration, const suite::Range& range,
                   const debugger::Sources& sources, const taint::Analysis& analysis,
                   debugger::Process& process, ResultsRecorder& recorder)
    : options_(exploration.options), process_(process), recorder_(recorder),
      observer_(exploration.observer), cancellation_(exploration.cancellation),
      seedMap_(terms_, options_.interpreter.input, exploration.earlier, range,
               recorder.suite().answers,
               [this] {
                 incomplete({Incompleteness::Unsupported,
                             "an unfinished path was not found again where it was"});
               }),
      solver_(terms_, withQueryCache(options_.solver, seedMap_), cancellation_),
      interpreter_(sources, analysis, process, terms_, solver_, options_.interpreter, *this,
                   cancellation_),
      merger_(options_.coverage, terms_, solver_, interpreter_.subObjects()),
      treeRecorder_(interpreter_.engine(), recorder.suite()) {
  const interp::InputOptions& input = options_.interpreter.input;
  for (const debugger::Input& seed : suite::readSeeds(options_.seeds, input))
    seedMap_.addUsersSeed(assignmentOf(seed, input));
}

void Executor::add(std::vector<suite::Subtree> subtrees) {
  OpenPath root{.state = interpreter_.start(), .treeNode = std::make_shared<TreeNode>()};
  root.seeds = seedMap_.start(root.state, std::move(subtrees));
  searcher_.push(std::move(root));
}

std::optional<std::string> Executor::explore(const std::function<bool()>& pauses) {
  std::optional<std::string> limit;
  bool hasUsersSeeds = true;
  while (!searcher_.empty() && !(limit = reachedLimit())) {
    hasUsersSeeds = hasUsersSeeds && followUsersSeed();
    if (!hasUsersSeeds)
      follow(searcher_.pop(effort(), interpreter_.engine().waysTaken), forksAtATime);
    if (pauses && pauses()) break;
  }
  updateStatistics();
  treeRecorder_.flush();
  // Audits find nothing new, and cannot be resumed.
  if (!limit || !open().empty()) return limit;
  incomplete({Incompleteness::Limit, *limit + " during --verify"});
  searcher_ = {};
  return std::nullopt;
}

/// One fork at a time, as a fork goes on with its true side whichever the user's seed takes.
bool Executor::followUsersSeed() {
  std::optional<OpenPath> path =
      searcher_.take([&](const OpenPath& each) { return seedMap_.hasUsersSeed(each.seeds); });
  if (path) follow(std::move(*path), 1);
  return path.has_value();
}

void Executor::spread(size_t count) {
  while (!searcher_.empty() && searcher_.size() < count && !reachedLimit())
    follow(searcher_.takeShallowest(), 1);
  updateStatistics();
  treeRecorder_.flush();
}

std::vector<suite::Subtree> Executor::open() const {
  std::vector<suite::Subtree> subtrees;
  searcher_.forEach([&](const OpenPath& path) {
    if (!path.audit)
      std::ranges::move(seedMap_.subtreesOf(path.seeds, path.state), std::back_inserter(subtrees));
  });
  return subtrees;
}

std::vector<suite::Subtree> Executor::giveAway() {
  // Its fork never hears of it again, and so gets no merge formula.
  OpenPath path = searcher_.takeShallowest();
  if (path.audit) {
    searcher_.push(std::move(path));
    return {};
  }
  std::vector<suite::Subtree> subtrees = seedMap_.subtreesOf(path.seeds, path.state);
  subtrees.front().siblings = seedMap_.siblingsOf(path.seeds);
  return subtrees;
}

void Executor::follow(OpenPath path, uint32_t forks) {
  const Stopwatch stopwatch(followingTime_);
  interp::State& state = path.state;
  const uint64_t workBefore = state.work;
  const interp::Bounds bounds{std::min(state.depth + forks, options_.limits.depth),
                              state.work + workAtATime,
                              solver_.statistics().queryCost + queryCostAtATime};
  current_ = &path;
  seedMap_.attend(path.seeds, state);
  isTraced_ = merger_.wantsTraces() && !path.audit;
  // Only what follows a traced fork is carried back.
  if (!isTraced_) path.trail.junction.reset();
  if (!path.trail.junction)
    path.trail = {.trace = {.isRecording = false}, .turns = path.trail.turns};
  const Ending ending = interpreter_.follow(state, bounds, isTraced_ ? &path.trail.trace : nullptr);
  seedMap_.advanceSeeds();
  current_ = nullptr;
  work_ += state.work - workBefore;

  if (ending.reason != Ending::Suspended && ending.reason != Ending::Cancelled)
    return endPath(path, ending);
  if (state.depth < options_.limits.depth || state.work >= bounds.work ||
      ending.reason == Ending::Cancelled)
    return searcher_.putBack(std::move(path));
  const Incompleteness cut{
      Incompleteness::Limit,
      fmt::format("a path has more than {} (--max-depth)", counted(options_.limits.depth, "fork"))};
  recorder_.addIncompleteness(cut);
  if (path.treeNode) treeRecorder_.incomplete(*path.treeNode, cut);
}

void Executor::endPath(OpenPath& path, const Ending& ending) {
  interp::State& state = path.state;
  if (path.audit) {
    if (state.coversNewBranch) reportWrongMerge("takes a branch that no other path has", {});
    return;
  }
  if (ending.reason == Ending::Abandoned) return;
  const SeedMap::Leaf leaf = seedMap_.leaf();
  std::string test;
  if (ending.reason == Ending::Merged) test = endAtMerge(path, leaf);
  if (ending.reason == Ending::Exited && leaf.isWanted) {
    debugger::Input own = interpreter_.inputOf(state);
    std::optional<debugger::Input> old = oldInputOf(state, leaf);
    const bool isOwn = !old || *old == own;
    test = recorder_.addExit(state, std::move(isOwn ? own : *old),
                             isOwn ? ending.exitStatus : std::nullopt);
  }
  if (leaf.isWanted || ending.reason == Ending::Bug)
    treeRecorder_.end(*path.treeNode, state, ending.reason, test);
  if (ending.reason == Ending::Merged) return audit(std::move(state));
  if (leaf.isWanted) merger_.finish(path.trail, state);
}

/// That of the old test which ends at this leaf, if it is still a test that this run could write.
std::optional<debugger::Input> Executor::oldInputOf(const interp::State& state,
                                                    const SeedMap::Leaf& leaf) {
  if (leaf.test == nullptr) return std::nullopt;
  interp::State seeded = state;
  seeded.model = seedMap_.seeds().model(*leaf.seed);
  suite::Test test = recorder_.blank();
  test.input = interpreter_.inputOf(seeded);
  // Results that are not drawn do no harm, and those that are missing are zero.
  test.input.results = leaf.test->input.results;
  test.outcome = leaf.test->outcome;
  return test == *leaf.test ? std::optional(std::move(test.input)) : std::nullopt;
}

std::string Executor::endAtMerge(OpenPath& path, const SeedMap::Leaf& leaf) {
  interp::State& state = path.state;
  std::optional<debugger::Input> input = oldInputOf(state, leaf);
  if (!input && state.coversNewBranch) input = interpreter_.inputOf(state);
  if (Seeds& seeds = seedMap_.seeds(); ++merges_ <= mostMergedInputs && !input)
    recorder_.suite().mergedInputs.insert(
        seeds.assignmentOf(leaf.seed ? seeds.model(*leaf.seed) : state.model));
  return recorder_.addMerge(state, std::move(input));
}

void Executor::audit(interp::State merged) {
  // A path that merged at a loop rests on a turn that is still being explored, so it is no fault if
  // it gets somewhere first.
  if (!options_.interpreter.verify || std::exchange(mergedAtLoop_, false)) return;
  merged.coversNewBranch = false;
  searcher_.push({std::move(merged), {}, std::make_shared<int>(forksOfAudit)});
}

void Executor::reportWrongMerge(const std::string& what, const std::optional<ir::Place>& place) {
  recorder_.addIncompleteness(
      {Incompleteness::Divergence, "a path that was merged " + what, place});
}

std::optional<std::string> Executor::reachedLimit() {
  const uint64_t paths = recorder_.results().statistics.paths;
  const uint64_t tests = paths - std::min(paths, merges_);
  if (auto limit = analyzer::reachedLimit(options_.limits, cancellation_, paths, tests))
    return limit;
  const auto now = Cancellation::Clock::now();
  if (now < nextLook_) return std::nullopt;
  nextLook_ = now + std::chrono::milliseconds(50);
  updateStatistics();
  observer_.progressed(recorder_.results(), searcher_.size());
  return reachedMemoryLimit(options_.limits);
}

uint64_t Executor::effort() {
  // Counts, not time, so that two runs take the same turns. A merge needs finished subtrees, so a
  // search that merges is left alone for longer, though not for ever.
  const solver::SolverStatistics& solved = solver_.statistics();
  const uint64_t spent = forks_ + work_ / 4000 + 4 * solved.hardQueries + 8 * solved.queryCost;
  const bool mergesOften = merges_ * 4 > forks_;
  eighths_ += (spent - std::exchange(spent_, spent)) * (mergesOften ? 1 : 8);
  return eighths_ / 8;
}

void Executor::updateStatistics() {
  const solver::SolverStatistics& solved = solver_.statistics();
  const suite::Statistics now{.stops = process_.statistics().stops,
                              .launches = process_.statistics().launches -
                                          interpreter_.confirmingLaunches(),
                              .queries = solved.queries,
                              .solverCalls = solved.solverCalls,
                              .storeHits = solved.storeHits};
  for (const auto& [name, count] : suite::statisticNames)
    recorder_.results().statistics.*count += now.*count - booked_.*count;
  booked_ = now;
  // Connections are numbered after all other sources.
  recorder_.results().hasConnections |=
      process_.openedSources() >> options_.interpreter.input.strings.size() != 0;
  const debugger::ProcessStatistics& process = process_.statistics();
  for (const auto& [name, time] : {std::pair{"debugger", process.time - process.nativeTime},
                                   {"native", process.nativeTime},
                                   {"solver", solved.time},
                                   {"interpreter", followingTime_ - process.time - solved.time}}) {
    const double seconds = std::max(inSeconds(time), bookedSeconds_[name]);
    recorder_.results().seconds[name] += seconds - std::exchange(bookedSeconds_[name], seconds);
  }
}

void Executor::forked(interp::State other, interp::Trace firstEvent) {
  // Audits must not change the order of the search.
  if (current_->audit)
    --*current_->audit;
  else
    ++forks_;
  SeedMap::Fork fork = seedMap_.split(other);
  // A side that is not followed never ends, so no fork above it gets a merge formula.
  merge::Trail trail = merger_.fork(current_->trail, isTraced_, other, std::move(firstEvent));
  std::shared_ptr<TreeNode> treeNode =
      current_->treeNode ? treeRecorder_.fork(current_->treeNode, other) : nullptr;
  if (fork.falseSide)
    searcher_.push({std::move(other), std::move(trail), current_->audit, std::move(*fork.falseSide),
                    std::move(treeNode)});
  if (!fork.wantsTrueSide) throw Ending{Ending::Abandoned};
}

bool Executor::mergesAtDecision(interp::ExecutionContext& path) {
  // Where the audit's own forks are used up and no formula fits, it goes on until one does.
  return (!current_->audit || *current_->audit <= 0) && seedMap_.advanceSeeds().isInside() &&
         merger_.mergesAtDecision(current_->trail, path);
}

bool Executor::mergesAtLoop(interp::ExecutionContext& path) {
  return !current_->audit && seedMap_.advanceSeeds().isInside() &&
         (mergedAtLoop_ = merger_.mergesAtLoop(current_->trail, path));
}

void Executor::incomplete(const Incompleteness& reason) {
  if (current_) merge::Merger::spoil(current_->trail);
  if (current_ && current_->treeNode) treeRecorder_.incomplete(*current_->treeNode, reason);
  recorder_.addIncompleteness(reason);
}

void Executor::asks(SourceIndex::Labels labels, std::optional<bool> onlyAnswer) {
  if (current_->treeNode)
    treeRecorder_.asks(*current_->treeNode, current_->state, labels, onlyAnswer);
}

void Executor::concretized(solver::Expr holds) {
  // Whoever came this way first has counted it.
  if (current_ && !current_->audit && seedMap_.advanceSeeds().goals.empty())
    treeRecorder_.concretized(current_->state, holds);
}

void Executor::nondetCalls(const std::string& function) {
  if (current_->treeNode) treeRecorder_.nondetCalls(*current_->treeNode, function);
}

bool Executor::isNew(interp::BugKind kind, const ir::Place& place) {
  // Whoever came this way first has seen to it.
  return seedMap_.advanceSeeds().goals.empty() && recorder_.wantsFinding(kind, place);
}

void Executor::endedAtBug(const interp::State& state, interp::BugKind kind, const ir::Place& place,
                          std::optional<interp::Finding> finding) {
  if (current_->audit && !finding) return;
  if (current_->audit && options_.coverage != merge::Coverage::Branch)
    reportWrongMerge("has a bug that no other path has", place);
  // What `state` has met beyond the path is the failing check, and then wishes for its input.
  const std::vector<solver::Expr> own =
      state.condition.conditions(current_->state.condition.size());
  const SeedMap::Leaf leaf = seedMap_.leaf(own.empty() ? solver::Expr{} : own.front());
  // A finding is described and confirmed for its own input, so no old test can stand in.
  std::optional<debugger::Input> input = finding ? std::nullopt : oldInputOf(state, leaf);
  std::shared_ptr<TreeNode>& treeNode = current_->treeNode;
  std::vector<suite::Bug::Step> steps;
  if (finding && treeNode) steps = treeRecorder_.pathTo(*treeNode, state);
  const std::string test =
      recorder_.addBug(state, input ? std::move(*input) : interpreter_.inputOf(state), kind, place,
                       std::move(finding), leaf.isWanted, std::move(steps));
  if (treeNode) treeRecorder_.endAtBug(treeNode, kind, place, test);
  if (leaf.isEndOfRange) throw Ending{Ending::Abandoned};
  if (!recorder_.isConfirmed(kind, place)) return merge::Merger::spoil(current_->trail);
  // In a system header, one node has a different place for each caller.
  if (const interp::Frame* frame = state.frames.empty() ? nullptr : &*state.frames.back();
      frame && kind != interp::BugKind::Leak && frame->awaits == interp::Frame::Awaits::Nothing &&
      frame->place().file == place.file)
    merger_.bugFound(*frame, kind);
}

} // namespace breakpath::analyzer
