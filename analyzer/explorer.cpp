#include "analyzer/explorer.h"

#include "support/size.h"

#include <fmt/core.h>
#include <sys/resource.h>

namespace breakpath::analyzer {
namespace {

using interp::Ending;
using interp::Gap;

/// A path comes back this often, so that the frontier can decide whether it goes on.
constexpr uint32_t forksAtATime = 16;
constexpr uint64_t workAtATime = 1 << 21;
constexpr int forksOfAudit = 32;

uint64_t peakMemory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<uint64_t>(usage.ru_maxrss) * 1024;
}

} // namespace

Explorer::Explorer(const RunOptions& options, const debugger::Sources& sources,
                   const taint::Analysis& analysis, debugger::Process& process, Ledger& ledger,
                   Observer& observer, const Cancellation& cancellation)
    : options_(options), process_(process), ledger_(ledger), observer_(observer),
      cancellation_(cancellation), solver_(context_, options.solver, cancellation),
      interpreter_(sources, analysis, process, context_, solver_, options.interpreter, *this,
                   cancellation),
      merger_(options.coverage, context_, solver_, interpreter_.windows()) {}

void Explorer::explore() {
  frontier_.push({interpreter_.start()});
  while (!frontier_.empty()) {
    if (const auto limit = reachedLimit()) {
      leftGap({Gap::Limit,
               fmt::format("{}, with {} unfinished", *limit, counted(frontier_.size(), "path"))});
      break;
    }
    follow(frontier_.pop(effort()));
  }
  updateStatistics();
}

void Explorer::follow(OpenPath path) {
  interp::State& state = path.state;
  const uint64_t workBefore = state.work;
  const interp::Bounds bounds{std::min(state.depth + forksAtATime, options_.limits.depth),
                              state.work + workAtATime};
  current_ = &path;
  isTraced_ = merger_.wantsTraces() && !path.audit;
  // Only what follows a traced fork is carried back.
  if (!isTraced_) path.trail.junction.reset();
  if (!path.trail.junction)
    path.trail = {.trace = {.isRecording = false}, .turns = path.trail.turns};
  const Ending ending = interpreter_.follow(state, bounds, isTraced_ ? &path.trail.trace : nullptr);
  current_ = nullptr;
  work_ += state.work - workBefore;

  if (ending.reason != Ending::Suspended && ending.reason != Ending::Cancelled)
    endPath(path, ending);
  else if (state.depth >= options_.limits.depth && state.work < bounds.work &&
           ending.reason == Ending::Suspended)
    leftGap({Gap::Limit, fmt::format("a path has more than {} (--max-depth)",
                                     counted(options_.limits.depth, "fork"))});
  else
    frontier_.push(std::move(path));
}

void Explorer::endPath(OpenPath& path, const Ending& ending) {
  interp::State& state = path.state;
  if (path.audit) {
    if (state.coversNewBranch) reportWrongMerge("takes a branch that no other path has", {});
    return;
  }
  if (ending.reason == Ending::Exited)
    ledger_.addExit(state, interpreter_.inputOf(state), ending.exitStatus);
  if (ending.reason == Ending::Exited || ending.reason == Ending::Bug)
    merger_.finish(path.trail, state);
  if (ending.reason != Ending::Merged) return;
  ledger_.addMerge(state, state.coversNewBranch ? std::optional(interpreter_.inputOf(state))
                                                : std::nullopt);
  // A path that merged at a loop rests on a turn that is still being explored, so it is no fault if
  // it gets somewhere first.
  if (options_.interpreter.verify && !std::exchange(mergedAtLoop_, false)) {
    state.coversNewBranch = false;
    frontier_.push({std::move(state), {}, std::make_shared<int>(forksOfAudit)});
  }
}

void Explorer::reportWrongMerge(const std::string& what, const std::optional<ir::Place>& place) {
  ledger_.addGap({Gap::Divergence, "a path that was merged " + what, place});
}

std::optional<std::string> Explorer::reachedLimit() {
  const Limits& limits = options_.limits;
  if (cancellation_.interrupted()) return "the run was interrupted";
  const auto now = Cancellation::Clock::now();
  if (now >= cancellation_.deadline())
    return fmt::format("the limit of {} s was reached (--max-time)", limits.seconds);
  if (ledger_.results().statistics.paths >= limits.paths)
    return fmt::format("the limit of {} was reached (--max-paths)", counted(limits.paths, "path"));
  if (now < nextLook_) return std::nullopt;
  nextLook_ = now + std::chrono::milliseconds(50);
  updateStatistics();
  observer_.progressed(ledger_.results(), frontier_.size());
  if (peakMemory() < limits.memory) return std::nullopt;
  return fmt::format("the limit of {} was reached (--max-memory)", formatSize(limits.memory));
}

uint64_t Explorer::effort() {
  // Counts, not time, so that two runs take the same turns. A merge needs finished subtrees, so a
  // search that merges is left alone for longer, though not for ever.
  const uint64_t spent = forks_ + work_ / 4000 + 10 * solver_.statistics().solverCalls;
  const bool mergesOften = ledger_.results().statistics.merged * 4 > forks_;
  eighths_ += (spent - std::exchange(spent_, spent)) * (mergesOften ? 1 : 8);
  return eighths_ / 8;
}

void Explorer::updateStatistics() {
  Statistics& statistics = ledger_.results().statistics;
  statistics.stops = process_.statistics().stops;
  statistics.launches = process_.statistics().launches - interpreter_.confirmingLaunches();
  statistics.queries = solver_.statistics().queries;
  statistics.solverCalls = solver_.statistics().solverCalls;
  statistics.storeHits = solver_.statistics().storeHits;
}

void Explorer::forked(interp::State other, interp::Trace firstEvent) {
  ++forks_;
  if (current_->audit) --*current_->audit;
  merge::Trail trail = merger_.fork(current_->trail, isTraced_, other, std::move(firstEvent));
  frontier_.push({std::move(other), std::move(trail), current_->audit});
}

bool Explorer::mergesAtDecision(interp::Path& path) {
  // Where the audit's own forks are used up and no formula fits, it goes on until one does.
  return (!current_->audit || *current_->audit <= 0) &&
         merger_.mergesAtDecision(current_->trail, path);
}

bool Explorer::mergesAtLoop(interp::Path& path) {
  return !current_->audit && (mergedAtLoop_ = merger_.mergesAtLoop(current_->trail, path));
}

void Explorer::leftGap(const Gap& gap) {
  if (current_) merge::Merger::spoil(current_->trail);
  ledger_.addGap(gap);
}

bool Explorer::isNew(interp::BugKind kind, const ir::Place& place) {
  return ledger_.wantsFinding(kind, place);
}

void Explorer::endedAtBug(const interp::State& state, interp::BugKind kind, const ir::Place& place,
                          std::optional<interp::Finding> finding) {
  if (current_->audit && !finding) return;
  if (current_->audit && options_.coverage != merge::Coverage::Branch)
    reportWrongMerge("has a bug that no other path has", place);
  ledger_.addBug(state, interpreter_.inputOf(state), kind, place, std::move(finding));
  if (!ledger_.isConfirmed(kind, place)) return merge::Merger::spoil(current_->trail);
  // In a system header, one node has a different place for each caller.
  if (const interp::Frame* frame = state.frames.empty() ? nullptr : &*state.frames.back();
      frame && frame->awaits == interp::Frame::Awaits::Nothing && frame->place().file == place.file)
    merger_.bugFound(*frame, kind);
}

} // namespace breakpath::analyzer
