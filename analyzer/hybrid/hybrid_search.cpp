#include "analyzer/hybrid/hybrid_search.h"

#include "suite/calls/driver.h"
#include "support/error.h"
#include "support/stopwatch.h"

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

constexpr size_t mostSlowInputs = 64;

} // namespace

bool isMuch(uint64_t branches, uint64_t ofAll) {
  constexpr uint64_t manyBranches = 40;
  return branches > manyBranches && branches * 4 > ofAll;
}

HybridSearch::Crew::Crew(HybridSearch& search)
    : runner(search.parts_.explorer, search.parts_.options.solver,
             [&search](const interp::Incompleteness& reason) {
               suite::Results& results = search.parts_.suite.results;
               results.statistics.divergences += reason.kind == interp::Incompleteness::Divergence;
               if (search.told_.insert(reason.key()).second)
                 results.incompleteBecause.push_back(reason);
             }),
      corpus(runner, search.parts_.blank,
             search.parts_.options.driver ? search.parts_.options.driver->plan.headSize() : 0,
             search.parts_.suite, search.parts_.found),
      concolic(runner, search.parts_.explorer.environment().coverage),
      sources(search.parts_.sources.program), meter(runner.environment(), sources) {
  const Parts& parts = search.parts_;
  if (parts.options.fuzzes)
    fuzzing.emplace(parts.target, parts.sources, parts.options, runner.environment().cancellation);
}

void HybridSearch::forked(const Path& path, const Path&) {
  tree_.forked(path.state.depth);
  noteExplored(path);
}

void HybridSearch::removed(const Path& path) {
  if (!path.audit) tree_.ended(path.state.depth);
  noteExplored(path);
}

void HybridSearch::noteExplored(const Path& path) {
  deepest_ = std::max(deepest_, path.state.depth);
  const uint64_t ways = parts_.explorer.environment().coverage.waysTaken();
  if (std::exchange(waysExplored_, ways) != ways) explored_.push_back(path.state.model);
}

/// Without the fuzzer a run must repeat, so time is reckoned from what was done.
double HybridSearch::now(const Executor& executor) {
  if (parts_.options.fuzzes) return inSeconds(Cancellation::Clock::now().time_since_epoch());
  uint64_t microseconds = executor.progress().forks * 20 + inputsRun() * 50;
  for (const interp::Environment* each : {&parts_.explorer.environment(), environment()}) {
    if (!each) continue;
    const solver::SolverStatistics& solved = each->solver.statistics();
    microseconds += each->concreteNodes / 40 + each->symbolicNodes / 10 + solved.queries * 5 +
                    solved.hardQueries * 500 + solved.queryCost * 2000 + solved.effortInVain * 1000;
  }
  return static_cast<double>(microseconds) / 1e6;
}

/// The size of the tree tells of the time only while paths are quick.
bool HybridSearch::isNearItsEnd(const Executor& executor) const {
  constexpr double leastForksPerSecond = 1000, shareOfLimit = 0.25;
  const double spent = scheduler_.spentOn(Scheduler::Exploring);
  return !executor.hasDeferred() && executor.waiting() > 0 &&
         static_cast<double>(executor.progress().forks) > leastForksPerSecond * spent &&
         spent * (1 + tree_.leftPerExplored()) < shareOfLimit * parts_.options.limits.seconds;
}

void HybridSearch::updateOutlook(const Executor& executor) {
  // Without merging, so many forks in a row with work on both sides are too many paths.
  constexpr uint32_t manyForks = 48;
  constexpr size_t manyPaths = 32;
  constexpr uint64_t forksPerMerge = 4;
  if (isNearItsEnd(executor)) return scheduler_.setOutlook({});
  const interp::Environment& exploration = parts_.explorer.environment();
  if (ways_.empty()) ways_ = reachableWays(exploration.image);
  uint64_t lead = 0, unexplored = 0;
  for (const Way& way : ways_) {
    if (way.isTakenIn(exploration.coverage)) continue;
    ++unexplored;
    lead +=
        crew_ && way.isTakenIn(environment()->coverage) && !(noLead_ && way.isTakenIn(*noLead_));
  }
  const SearchProgress& progress = executor.progress();
  const bool isMuchLeft = isMuch(unexplored, ways_.size());
  // Once a proof has got to the end of the program, a few seconds more mostly finish the run.
  if (constexpr double secondsToFinish = 5;
      progress.proofs > 0 && !isMuchLeft &&
      scheduler_.spentOn(Scheduler::Exploring) < secondsToFinish)
    return scheduler_.setOutlook({});
  const bool isFar = executor.hasDeferred() || isMuchLeft ||
                     (deepest_ > manyForks && executor.waiting() > manyPaths &&
                      progress.merges * forksPerMerge < progress.forks);
  scheduler_.setOutlook({isFar, lead});
}

void HybridSearch::takeProcess() {
  if (!crew_) crew_.emplace(*this);
  if (!std::exchange(hasProcess_, true)) crew_->runner.interpreter().bridge().forgetProcess();
}

void HybridSearch::setChanged(std::span<const ir::FunctionId> functions) {
  const Stopwatch stopwatch(times_.all);
  takeProcess();
  for (const ir::FunctionId function : functions)
    environment()->coverage.watch(parts_.sources.program.functions[function]);
}

std::optional<suite::Outcome> HybridSearch::replay(const suite::Test& test, uint64_t work,
                                                   bool isShort) {
  const Stopwatch stopwatch(times_.all);
  takeProcess();
  const InputRunner::Run run = judge(test.input, work, Scheduler::Running, isShort);
  if (run.ending.reason == interp::Ending::Suspended ||
      run.ending.reason == interp::Ending::Cancelled)
    return std::nullopt;
  // The sizes or the arguments of this run may be others.
  if (run.input.standardInput != test.input.standardInput ||
      run.input.strings != test.input.strings || test.arguments != parts_.blank.arguments)
    return suite::Outcome{};
  if (!run.bug) return suite::Outcome{run.ending.exitStatus};
  if (!crew_->corpus.isConfirmed(*run.bug)) return suite::Outcome{};
  return suite::outcomeAt(run.bug->kind);
}

void HybridSearch::forgetLead() {
  if (crew_) noLead_ = environment()->coverage;
}

bool HybridSearch::takeTurn(const Executor& executor) {
  constexpr double firstOutlook = 0.1, betweenOutlooks = 0.02;
  const double start = now(executor);
  const double explored = scheduler_.spentOn(Scheduler::Exploring);
  const double elapsed = start - lastTime_.value_or(start);
  if (explored + elapsed > firstOutlook && start > nextOutlook_) {
    updateOutlook(executor);
    nextOutlook_ = start + betweenOutlooks;
  }
  scheduler_.charge(Scheduler::Exploring, elapsed);
  lastTime_ = start;

  Activity activity = Scheduler::Exploring;
  const bool isSeed = !seeds_.empty();
  if (isSeed || !suspects_.empty() ||
      !scheduler_.isExplorationDue(static_cast<double>(executor.costOfNextTurn()) / 1000) ||
      executor.waiting() == 0) {
    const Stopwatch stopwatch(times_.all);
    takeProcess();
    const auto compiledBefore = times_.compiling;
    activity = step(executor);
    lastTime_ = now(executor);
    if (!isSeed && activity != Scheduler::Exploring)
      scheduler_.charge(activity, *lastTime_ - start);
    if (times_.compiling != compiledBefore) scheduler_.forgive(Scheduler::Fuzzing);
  }
  if (activity == Scheduler::Exploring && std::exchange(hasProcess_, false))
    parts_.explorer.bridge().forgetProcess();
  return activity != Scheduler::Exploring;
}

HybridSearch::Activity HybridSearch::step(const Executor& executor) {
  const auto runFirstOf = [&](std::deque<Candidate>& queue, uint64_t work) {
    const Candidate candidate = std::move(queue.front());
    queue.pop_front();
    run(candidate, work);
    return Scheduler::Running;
  };
  if (!seeds_.empty()) return runFirstOf(seeds_, seeds_.front().wasCutShort ? longRun : shortRun);
  if (!suspects_.empty()) return runFirstOf(suspects_, 8 * shortRun);
  for (; !explored_.empty(); explored_.pop_front())
    toRun_.push_back({parts_.explorer.environment().inputs.presentValuesOf(explored_.front()),
                      Scheduler::Exploring});

  // A slow input gets its turn from the solver's time, as it is as seldom worth it.
  const bool solves = crew_->concolic.hasWork();
  const bool fuzzes =
      crew_->fuzzing &&
      (executor.waiting() == 0 || scheduler_.mayOthersTake(crew_->fuzzing->secondsOfLargestUnit()));
  const Activity activity = scheduler_.select(
      {true, !toRun_.empty(), !variants_.empty(), solves || !slow_.empty(), fuzzes});
  switch (activity) {
  case Scheduler::Exploring: break;
  case Scheduler::Running: runFirstOf(toRun_, shortRun); break;
  case Scheduler::Sifting: runFirstOf(variants_, shortRun); break;
  case Scheduler::Fuzzing: fuzz(); break;
  case Scheduler::Solving:
    if (!solves)
      runFirstOf(slow_, longRun);
    else if (std::optional<debugger::Input> solved = crew_->concolic.step())
      run({std::move(*solved), Scheduler::Solving}, shortRun);
  }
  return activity;
}

InputRunner::Run HybridSearch::judge(const debugger::Input& input, uint64_t work, Activity origin,
                                     bool isShort) {
  InputRunner::Run run = crew_->corpus.judge(input, work, isShort);
  admit(run, origin);
  for (InputRunner::Run& other : crew_->corpus.takeByProducts())
    if (other.bug)
      suspects_.push_back({std::move(other.input)});
    else
      admit(other, Scheduler::Running);
  return run;
}

void HybridSearch::run(const Candidate& candidate, uint64_t work) {
  const InputRunner::Run run = judge(candidate.input, work, candidate.origin);
  if (candidate.takesNewEdge && !run.coversNewBranch) crew_->corpus.keep(run);
  if (run.ending.reason != interp::Ending::Suspended || candidate.wasCutShort) return;
  Candidate again = candidate;
  again.wasCutShort = true;
  if (candidate.isSeed)
    seeds_.push_back(std::move(again));
  else if (run.hasNewCounts && slow_.size() < mostSlowInputs)
    slow_.push_back(std::move(again));
}

void HybridSearch::admit(const InputRunner::Run& run, Activity origin) {
  if (!run.hasNewCounts && !run.coversNewBranch) return;
  // Or else a fuzzer that does well would get the time that its own inputs need to run.
  for (const Activity activity : {origin, Scheduler::Running})
    if (run.coversNewBranch) scheduler_.reward(activity);
  scheduler_.keepHope();
  crew_->concolic.add(run);
  if (crew_->fuzzing && origin != Scheduler::Fuzzing && !run.bug) crew_->fuzzing->give(run.input);
}

void HybridSearch::fuzz() {
  Fuzzing& fuzzing = *crew_->fuzzing;
  try {
    const Stopwatch stopwatch(fuzzing.isBuilt() ? times_.fuzzing : times_.compiling);
    if (!fuzzing.isBuilt()) return fuzzing.build();
    debugger::Fuzzer::Harvest harvest = fuzzing.takeTurn(environment()->inputs);
    inputsFuzzed_ += harvest.runs;
    for (debugger::Input& input : harvest.suspects)
      suspects_.push_back({std::move(input), Scheduler::Fuzzing});
    for (debugger::Input& input : harvest.pioneers)
      toRun_.push_back(
          {.input = std::move(input), .origin = Scheduler::Fuzzing, .takesNewEdge = true});
    for (debugger::Input& input : harvest.corpus)
      variants_.push_back({std::move(input), Scheduler::Fuzzing});
  } catch (const UserError& error) {
    crew_->fuzzing.reset();
    if (!environment()->cancellation.requested())
      parts_.suite.results.buildNotes.push_back(
          {suite::noFuzzerNote, parts_.target.usersBinary(),
           fmt::format("there was no fuzzing, because {}", error.what())});
  }
}

void HybridSearch::flushCoverage() {
  if (crew_) parts_.suite.reportData.coverage.absorb(crew_->meter.take());
}

} // namespace breakpath::analyzer
