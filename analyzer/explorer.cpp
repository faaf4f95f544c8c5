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
                   cancellation) {}

void Explorer::explore() {
  frontier_.push(interpreter_.start());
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

void Explorer::follow(interp::State state) {
  const uint64_t workBefore = state.work;
  const interp::Bounds bounds{std::min(state.depth + forksAtATime, options_.limits.depth),
                              state.work + workAtATime};
  const Ending ending = interpreter_.follow(state, bounds);
  work_ += state.work - workBefore;
  if (ending.reason == Ending::Exited) {
    ledger_.addExit(state, interpreter_.inputOf(state), ending.exitStatus);
  } else if (ending.reason == Ending::Suspended && state.depth >= options_.limits.depth &&
             state.work < bounds.work) {
    leftGap({Gap::Limit, fmt::format("a path has more than {} (--max-depth)",
                                     counted(options_.limits.depth, "fork"))});
  } else if (ending.reason == Ending::Suspended || ending.reason == Ending::Cancelled) {
    frontier_.push(std::move(state));
  }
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

uint64_t Explorer::effort() const {
  // Counts, not time, so that two runs take the same turns.
  return forks_ + work_ / 10'000 +
         10 * (solver_.statistics().solverCalls + process_.statistics().stops);
}

void Explorer::updateStatistics() {
  Statistics& statistics = ledger_.results().statistics;
  statistics.stops = process_.statistics().stops;
  statistics.launches = process_.statistics().launches - interpreter_.confirmingLaunches();
  statistics.queries = solver_.statistics().queries;
  statistics.solverCalls = solver_.statistics().solverCalls;
  statistics.storeHits = solver_.statistics().storeHits;
}

void Explorer::forked(interp::State other) {
  ++forks_;
  frontier_.push(std::move(other));
}

bool Explorer::isNew(interp::BugKind kind, const ir::Place& place) {
  return ledger_.wantsFinding(kind, place);
}

void Explorer::endedAtBug(const interp::State& state, interp::BugKind kind, const ir::Place& place,
                          std::optional<interp::Finding> finding) {
  ledger_.addBug(state, interpreter_.inputOf(state), kind, place, std::move(finding));
}

} // namespace breakpath::analyzer
