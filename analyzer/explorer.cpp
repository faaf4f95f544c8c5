#include "analyzer/explorer.h"

#include "analyzer/corpus.h"
#include "analyzer/limits.h"
#include "interp/engine.h"
#include "support/size.h"
#include "support/stopwatch.h"

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using interp::Ending;
using interp::Gap;

/// A path comes back this often, so that the frontier can decide whether it goes on.
constexpr uint32_t forksAtATime = 16;
constexpr uint64_t workAtATime = 1 << 21;
constexpr uint64_t bulkAtATime = 16;
constexpr int forksOfAudit = 32;
/// They only spare the solver after a change, so a suite need not keep all.
constexpr uint64_t mostMergedInputs = 10'000;

solver::SolverOptions withNotebook(solver::SolverOptions options, solver::Notebook& notebook) {
  options.notebook = &notebook;
  return options;
}

} // namespace

Explorer::Explorer(const Exploration& exploration, const Range& range,
                   const debugger::Sources& sources, const taint::Analysis& analysis,
                   debugger::Process& process, Ledger& ledger)
    : options_(exploration.options), process_(process), ledger_(ledger),
      observer_(exploration.observer), cancellation_(exploration.cancellation),
      guide_(context_, options_.interpreter.input, exploration.earlier, range,
             ledger.suite().answers,
             [this] {
               leftGap({Gap::Unsupported, "an unfinished path was not found again where it was"});
             }),
      solver_(context_, withNotebook(options_.solver, guide_), cancellation_),
      interpreter_(sources, analysis, process, context_, solver_, options_.interpreter, *this,
                   cancellation_),
      merger_(options_.coverage, context_, solver_, interpreter_.windows()),
      surveyor_(interpreter_.engine(), ledger.suite()) {
  const interp::InputOptions& input = options_.interpreter.input;
  for (const debugger::Input& seed : readSeeds(options_.seeds, input))
    guide_.addLead(assignmentOf(seed, input));
}

void Explorer::add(std::vector<Subtree> subtrees) {
  OpenPath root{.state = interpreter_.start(), .stretch = std::make_shared<Stretch>()};
  root.bearings = guide_.start(root.state, std::move(subtrees));
  frontier_.push(std::move(root));
}

std::optional<std::string> Explorer::explore(const std::function<bool()>& pauses) {
  std::optional<std::string> limit;
  bool hasLeads = true;
  while (!frontier_.empty() && !(limit = reachedLimit())) {
    hasLeads = hasLeads && followLead();
    if (!hasLeads) follow(frontier_.pop(effort(), interpreter_.engine().waysTaken), forksAtATime);
    if (pauses && pauses()) break;
  }
  updateStatistics();
  surveyor_.flush();
  // Audits find nothing new, and cannot be resumed.
  if (!limit || !open().empty()) return limit;
  leftGap({Gap::Limit, *limit + " during --verify"});
  frontier_ = {};
  return std::nullopt;
}

/// One fork at a time, as a fork goes on with its true side whichever the user's seed takes.
bool Explorer::followLead() {
  std::optional<OpenPath> path =
      frontier_.take([&](const OpenPath& each) { return guide_.isLed(each.bearings); });
  if (path) follow(std::move(*path), 1);
  return path.has_value();
}

void Explorer::spread(size_t count) {
  while (!frontier_.empty() && frontier_.size() < count && !reachedLimit())
    follow(frontier_.takeShallowest(), 1);
  updateStatistics();
  surveyor_.flush();
}

std::vector<Subtree> Explorer::open() const {
  std::vector<Subtree> subtrees;
  frontier_.forEach([&](const OpenPath& path) {
    if (!path.audit)
      std::ranges::move(guide_.subtreesOf(path.bearings, path.state), std::back_inserter(subtrees));
  });
  return subtrees;
}

std::vector<Subtree> Explorer::giveAway() {
  // Its fork never hears of it again, and so gets no merge formula.
  OpenPath path = frontier_.takeShallowest();
  if (path.audit) {
    frontier_.push(std::move(path));
    return {};
  }
  std::vector<Subtree> subtrees = guide_.subtreesOf(path.bearings, path.state);
  subtrees.front().siblings = guide_.siblingsOf(path.bearings);
  return subtrees;
}

void Explorer::follow(OpenPath path, uint32_t forks) {
  const Stopwatch stopwatch(followingTime_);
  interp::State& state = path.state;
  const uint64_t workBefore = state.work;
  const interp::Bounds bounds{std::min(state.depth + forks, options_.limits.depth),
                              state.work + workAtATime, solver_.statistics().bulk + bulkAtATime};
  current_ = &path;
  guide_.attend(path.bearings, state);
  isTraced_ = merger_.wantsTraces() && !path.audit;
  // Only what follows a traced fork is carried back.
  if (!isTraced_) path.trail.junction.reset();
  if (!path.trail.junction)
    path.trail = {.trace = {.isRecording = false}, .turns = path.trail.turns};
  const Ending ending = interpreter_.follow(state, bounds, isTraced_ ? &path.trail.trace : nullptr);
  guide_.catchUp();
  current_ = nullptr;
  work_ += state.work - workBefore;

  if (ending.reason != Ending::Suspended && ending.reason != Ending::Cancelled)
    return endPath(path, ending);
  if (state.depth < options_.limits.depth || state.work >= bounds.work ||
      ending.reason == Ending::Cancelled)
    return frontier_.putBack(std::move(path));
  const Gap cut{Gap::Limit, fmt::format("a path has more than {} (--max-depth)",
                                        counted(options_.limits.depth, "fork"))};
  ledger_.addGap(cut);
  if (path.stretch) surveyor_.leftGap(*path.stretch, cut);
}

void Explorer::endPath(OpenPath& path, const Ending& ending) {
  interp::State& state = path.state;
  if (path.audit) {
    if (state.coversNewBranch) reportWrongMerge("takes a branch that no other path has", {});
    return;
  }
  if (ending.reason == Ending::Abandoned) return;
  const Guide::Leaf leaf = guide_.leaf();
  std::string test;
  if (ending.reason == Ending::Merged) test = endAtMerge(path, leaf);
  if (ending.reason == Ending::Exited && leaf.isWanted) {
    debugger::Input own = interpreter_.inputOf(state);
    std::optional<debugger::Input> old = oldInputOf(state, leaf);
    const bool isOwn = !old || *old == own;
    test = ledger_.addExit(state, std::move(isOwn ? own : *old),
                           isOwn ? ending.exitStatus : std::nullopt);
  }
  if (leaf.isWanted || ending.reason == Ending::Bug)
    surveyor_.end(*path.stretch, state, ending.reason, test);
  if (ending.reason == Ending::Merged) return audit(std::move(state));
  if (leaf.isWanted) merger_.finish(path.trail, state);
}

/// That of the old test which ends at this leaf, if it is still a test that this run could write.
std::optional<debugger::Input> Explorer::oldInputOf(const interp::State& state,
                                                    const Guide::Leaf& leaf) {
  if (leaf.test == nullptr) return std::nullopt;
  interp::State seeded = state;
  seeded.model = guide_.seeds().model(*leaf.seed);
  Test test = ledger_.blank();
  test.input = interpreter_.inputOf(seeded);
  // Results that are not drawn do no harm, and those that are missing are zero.
  test.input.results = leaf.test->input.results;
  test.outcome = leaf.test->outcome;
  return test == *leaf.test ? std::optional(std::move(test.input)) : std::nullopt;
}

std::string Explorer::endAtMerge(OpenPath& path, const Guide::Leaf& leaf) {
  interp::State& state = path.state;
  std::optional<debugger::Input> input = oldInputOf(state, leaf);
  if (!input && state.coversNewBranch) input = interpreter_.inputOf(state);
  if (Seeds& seeds = guide_.seeds(); ++merges_ <= mostMergedInputs && !input)
    ledger_.suite().mergedInputs.insert(
        seeds.assignmentOf(leaf.seed ? seeds.model(*leaf.seed) : state.model));
  return ledger_.addMerge(state, std::move(input));
}

void Explorer::audit(interp::State merged) {
  // A path that merged at a loop rests on a turn that is still being explored, so it is no fault if
  // it gets somewhere first.
  if (!options_.interpreter.verify || std::exchange(mergedAtLoop_, false)) return;
  merged.coversNewBranch = false;
  frontier_.push({std::move(merged), {}, std::make_shared<int>(forksOfAudit)});
}

void Explorer::reportWrongMerge(const std::string& what, const std::optional<ir::Place>& place) {
  ledger_.addGap({Gap::Divergence, "a path that was merged " + what, place});
}

std::optional<std::string> Explorer::reachedLimit() {
  const uint64_t paths = ledger_.results().statistics.paths;
  const uint64_t tests = paths - std::min(paths, merges_);
  if (auto limit = analyzer::reachedLimit(options_.limits, cancellation_, paths, tests))
    return limit;
  const auto now = Cancellation::Clock::now();
  if (now < nextLook_) return std::nullopt;
  nextLook_ = now + std::chrono::milliseconds(50);
  updateStatistics();
  observer_.progressed(ledger_.results(), frontier_.size());
  return reachedMemoryLimit(options_.limits);
}

uint64_t Explorer::effort() {
  // Counts, not time, so that two runs take the same turns. A merge needs finished subtrees, so a
  // search that merges is left alone for longer, though not for ever.
  const solver::SolverStatistics& solved = solver_.statistics();
  const uint64_t spent = forks_ + work_ / 4000 + 4 * solved.hardQueries + 8 * solved.bulk;
  const bool mergesOften = merges_ * 4 > forks_;
  eighths_ += (spent - std::exchange(spent_, spent)) * (mergesOften ? 1 : 8);
  return eighths_ / 8;
}

void Explorer::updateStatistics() {
  const solver::SolverStatistics& solved = solver_.statistics();
  const Statistics now{.stops = process_.statistics().stops,
                       .launches =
                           process_.statistics().launches - interpreter_.confirmingLaunches(),
                       .queries = solved.queries,
                       .solverCalls = solved.solverCalls,
                       .storeHits = solved.storeHits};
  for (const auto& [name, count] : statisticNames)
    ledger_.results().statistics.*count += now.*count - booked_.*count;
  booked_ = now;
  // Connections are numbered after all other sources.
  ledger_.results().hasConnections |=
      process_.openedSources() >> options_.interpreter.input.strings.size() != 0;
  const debugger::ProcessStatistics& process = process_.statistics();
  for (const auto& [name, time] : {std::pair{"debugger", process.time - process.nativeTime},
                                   {"native", process.nativeTime},
                                   {"solver", solved.time},
                                   {"interpreter", followingTime_ - process.time - solved.time}}) {
    const double seconds = std::max(inSeconds(time), bookedSeconds_[name]);
    ledger_.results().seconds[name] += seconds - std::exchange(bookedSeconds_[name], seconds);
  }
}

void Explorer::forked(interp::State other, interp::Trace firstEvent) {
  // Audits must not change the order of the search.
  if (current_->audit)
    --*current_->audit;
  else
    ++forks_;
  Guide::Fork fork = guide_.split(other);
  // A side that is not followed never ends, so no fork above it gets a merge formula.
  merge::Trail trail = merger_.fork(current_->trail, isTraced_, other, std::move(firstEvent));
  std::shared_ptr<Stretch> stretch =
      current_->stretch ? surveyor_.fork(current_->stretch, other) : nullptr;
  if (fork.falseSide)
    frontier_.push({std::move(other), std::move(trail), current_->audit, std::move(*fork.falseSide),
                    std::move(stretch)});
  if (!fork.wantsTrueSide) throw Ending{Ending::Abandoned};
}

bool Explorer::mergesAtDecision(interp::Path& path) {
  // Where the audit's own forks are used up and no formula fits, it goes on until one does.
  return (!current_->audit || *current_->audit <= 0) && guide_.catchUp().isInside() &&
         merger_.mergesAtDecision(current_->trail, path);
}

bool Explorer::mergesAtLoop(interp::Path& path) {
  return !current_->audit && guide_.catchUp().isInside() &&
         (mergedAtLoop_ = merger_.mergesAtLoop(current_->trail, path));
}

void Explorer::leftGap(const Gap& gap) {
  if (current_) merge::Merger::spoil(current_->trail);
  if (current_ && current_->stretch) surveyor_.leftGap(*current_->stretch, gap);
  ledger_.addGap(gap);
}

void Explorer::asks(Atlas::Labels labels, std::optional<bool> onlyAnswer) {
  if (current_->stretch) surveyor_.asks(*current_->stretch, current_->state, labels, onlyAnswer);
}

void Explorer::fixes(solver::Expr holds) {
  // Whoever came this way first has counted it.
  if (current_ && !current_->audit && guide_.catchUp().goals.empty())
    surveyor_.fixes(current_->state, holds);
}

void Explorer::draws(const std::string& function) {
  if (current_->stretch) surveyor_.draws(*current_->stretch, function);
}

bool Explorer::isNew(interp::BugKind kind, const ir::Place& place) {
  // Whoever came this way first has seen to it.
  return guide_.catchUp().goals.empty() && ledger_.wantsFinding(kind, place);
}

void Explorer::endedAtBug(const interp::State& state, interp::BugKind kind, const ir::Place& place,
                          std::optional<interp::Finding> finding) {
  if (current_->audit && !finding) return;
  if (current_->audit && options_.coverage != merge::Coverage::Branch)
    reportWrongMerge("has a bug that no other path has", place);
  // What `state` has met beyond the path is the failing check, and then wishes for its input.
  const std::vector<solver::Expr> own =
      state.condition.conditions(current_->state.condition.size());
  const Guide::Leaf leaf = guide_.leaf(own.empty() ? solver::Expr{} : own.front());
  // A finding is described and confirmed for its own input, so no old test can stand in.
  std::optional<debugger::Input> input = finding ? std::nullopt : oldInputOf(state, leaf);
  std::shared_ptr<Stretch>& stretch = current_->stretch;
  std::vector<Bug::Step> steps;
  if (finding && stretch) steps = surveyor_.pathTo(*stretch, state);
  const std::string test =
      ledger_.addBug(state, input ? std::move(*input) : interpreter_.inputOf(state), kind, place,
                     std::move(finding), leaf.isWanted, std::move(steps));
  if (stretch) surveyor_.endAtBug(stretch, kind, place, test);
  if (leaf.isEndOfRange) throw Ending{Ending::Abandoned};
  if (!ledger_.isConfirmed(kind, place)) return merge::Merger::spoil(current_->trail);
  // In a system header, one node has a different place for each caller.
  if (const interp::Frame* frame = state.frames.empty() ? nullptr : &*state.frames.back();
      frame && kind != interp::BugKind::Leak && frame->awaits == interp::Frame::Awaits::Nothing &&
      frame->place().file == place.file)
    merger_.bugFound(*frame, kind);
}

} // namespace breakpath::analyzer
