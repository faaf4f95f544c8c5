#include "analyzer/suite_builder.h"

#include "analyzer/hybrid/validation.h"
#include "suite/files/corpus.h"
#include "support/stopwatch.h"

namespace breakpath::analyzer {
namespace {

solver::SolverOptions withQueryCache(solver::SolverOptions options, solver::QueryCache& cache) {
  options.queryCache = &cache;
  return options;
}

} // namespace

SuiteBuilder::SuiteBuilder(const Exploration& exploration, const suite::Range& range,
                           Searcher& searcher, suite::Suite& found)
    : exploration_(exploration), found_(found),
      subject_(exploration.target, exploration.options, exploration.cancellation),
      solver_(terms_, withQueryCache(exploration.options.solver, *this), exploration.cancellation),
      interpreter_(subject_.pass->sources, *subject_.pass->analysis, *subject_.process, terms_,
                   solver_, exploration.options.interpreter, exploration.cancellation),
      seedMap_(terms_), results_(interpreter_.environment(), blankTest(exploration.options), found,
                                 exploration.callbacks),
      tree_(interpreter_.environment(), found),
      hashes_(interpreter_.environment(), exploration.options.arguments,
              exploration.options.coverage),
      impact_(interpreter_.environment().image, hashes_, exploration.earlier),
      reuse_({interpreter_.environment(), hashes_, impact_, seedMap_, tree_, exploration.earlier,
              found, blankTest(exploration.options), exploration.options.coverage}),
      hybrid_({exploration.options, exploration.target, subject_.pass->sources, interpreter_, found,
               blankTest(exploration.options), exploration.callbacks.found}),
      usesHybrid_(!range.isBounded()),
      executor_(interpreter_.environment(), seedMap_, searcher,
                {&results_, &tree_, &reuse_, &hybrid_},
                {.coverage = exploration.options.coverage,
                 .maxDepth = exploration.options.limits.depth,
                 .solverTime = exploration.options.solver.timeLimit,
                 .skips = [this](const Path& path) { return reuse_.skips(path); }}),
      limits_(exploration.options.limits, exploration.cancellation, [this] { showProgress(); }),
      hasOldTestsToRun_(!exploration.options.resumes && !exploration.earlier.tests.empty()) {
  subject_.pass->describeBuild(found.results);
  seedMap_.addSuite(exploration.earlier, exploration.options.interpreter.input);
  seedMap_.setRange(range);
  addSeeds();
  // The two overlap, so the start-up is only what it takes beyond the static pass.
  found.results.seconds = {
      {"startup", inSeconds(Cancellation::Clock::now() - start_ - subject_.staticTime)},
      {"static", inSeconds(subject_.staticTime)}};
}

void SuiteBuilder::addSeeds() {
  const suite::RunOptions& options = exploration_.options;
  const interp::Inputs& inputs = interpreter_.environment().inputs;
  for (debugger::Input& seed : suite::readSeeds(options.seeds, options.interpreter.input)) {
    inputs.makeRoomFor(seed);
    seedMap_.addUsersSeed(assignmentOf(seed, options.interpreter.input));
    if (isOurs()) hybrid_.addSeed(std::move(seed));
  }
  for (const auto& [name, test] : exploration_.earlier.tests) {
    inputs.makeRoomFor(test.input);
    // The program has not changed since the tests of a resumed run were made.
    if (options.resumes && isOurs()) hybrid_.addKnown(test.input);
  }
  for (const debugger::Input& input : exploration_.knownInputs)
    if (isOurs()) hybrid_.addKnown(input);
}

void SuiteBuilder::runOldTests() {
  Cancellation& cancellation = exploration_.cancellation;
  if (std::exchange(hasOldTestsToRun_, false)) {
    hybrid_.setChanged(impact_.changed());
    const auto goesOn = [&] {
      limits_.reached(0);
      return !cancellation.requested() && !exploration_.stopFor(found_.results);
    };
    const bool haveAllRun = validate(
        hybrid_, exploration_.earlier, [this] { return isOurs(); }, goesOn,
        found_.progress.replayed);
    if (!exploration_.earlier.results.isCutShort() && exploration_.earlier.progress.open.empty())
      hybrid_.forgetLead();
    hybrid_.flushCoverage();
    // A worker knows only of its own share.
    if (haveAllRun && !exploration_.worker)
      reuse_.begin(std::array<const interp::CoverageMarks*, 2>{&hybrid_.environment()->coverage,
                                                               &hybrid_.runner()->marksAtStart()});
  }
  cancellation.setGrace({});
}

void SuiteBuilder::flush() {
  updateStatistics();
  hybrid_.flushCoverage();
  tree_.flush();
  for (const interp::Environment* each : {&interpreter_.environment(), hybrid_.environment()})
    if (each) hashes_.record(each->coverage, found_.code);
  found_.code.sawOutside |= subject_.process->sawUsersFiles();
}

std::optional<std::string> SuiteBuilder::explore(const std::function<bool()>& pauses) {
  runOldTests();
  std::optional<std::string> limit;
  bool hasHadTurn = false;
  const auto goesOn = [&] {
    if (std::exchange(hasHadTurn, true) && pauses()) return false;
    limit =
        limits_.reached(found_.results.statistics.paths, found_.tests.size() + executor_.waiting());
    if (!limit) limit = exploration_.stopFor(found_.results);
    return !limit;
  };
  executor_.run([&] {
    while (goesOn())
      if (!usesHybrid_ || !hybrid_.takeTurn(executor_)) return true;
    return false;
  });
  if (executor_.waiting() == 0) hybrid_.pause();
  flush();
  // Audits cannot be resumed.
  if (limit && executor_.open().empty())
    executor_.giveUp(*std::exchange(limit, std::nullopt) + " during --verify");
  return limit;
}

void SuiteBuilder::runSeeds() {
  runOldTests();
  searchOn([&] { return !usesHybrid_ || !hybrid_.hasSeeds(); });
}

void SuiteBuilder::searchOn(const std::function<bool()>& pauses) {
  while (!pauses() && !limits_.reached(0, found_.progress.provisionalTests.size()) &&
         !exploration_.stopFor(found_.results) && hybrid_.takeTurn(executor_))
    continue;
  flush();
}

void SuiteBuilder::describeUnfinished() {
  constexpr std::chrono::milliseconds leastWorthNaming(100);
  for (const interp::State* state : executor_.unfinishedWithNewBranch())
    found_.addProvisional(blankTest(exploration_.options).with(interpreter_.inputOf(*state)));
  const interp::LoadedProgram& image = interpreter_.environment().image;
  std::vector<const interp::CoverageMarks*> marks;
  for (const interp::Environment* each : {&interpreter_.environment(), hybrid_.environment()}) {
    if (!each) continue;
    marks.push_back(&each->coverage);
    for (const auto& [line, cost] : each->solverCosts)
      if (const ir::Position start{line.second, 1}; cost.time >= leastWorthNaming)
        found_.results.addExpensiveLine(
            {locate(image.program, {line.first, start, start, start}), cost.queries,
             static_cast<uint64_t>(cost.time / std::chrono::milliseconds(1))});
  }
  found_.results.blockingBranches = blockingBranches(image, marks);
}

void SuiteBuilder::showProgress() {
  updateStatistics();
  if (const auto now = Cancellation::Clock::now();
      now > nextReach_ + std::chrono::milliseconds(400)) {
    hybrid_.flushCoverage();
    tree_.flushCoverage();
    found_.results.reach = found_.reportData.coverage.reach();
    nextReach_ = now + 50 * (Cancellation::Clock::now() - now);
  }
  exploration_.callbacks.progressed(found_.results, executor_.waiting());
}

const std::string* SuiteBuilder::find(const std::string& key) {
  for (const suite::Answers* known : {&exploration_.earlier.answers, &std::as_const(learned_)})
    if (const auto found = known->find(key); found != known->end()) return &found->second;
  return nullptr;
}

void SuiteBuilder::updateStatistics() {
  const solver::SolverStatistics& solved = solver_.statistics();
  const debugger::ProcessStatistics& process = subject_.process->statistics();
  suite::Results& results = found_.results;
  const interp::Environment& explored = interpreter_.environment();
  const interp::Environment* helped = hybrid_.environment();
  const HybridSearch::Times& hybrid = hybrid_.times();
  const auto solverTime =
      solved.time + (helped ? helped->solver.statistics().time : std::chrono::nanoseconds(0));
  const suite::Statistics now{
      .stops = process.stops,
      .launches = process.launches - interpreter_.bridge().confirmingLaunches(),
      .queries = solved.queries,
      .solverCalls = solved.solverCalls,
      .storeHits = solved.storeHits,
      .nodesSymbolic = explored.symbolicNodes + (helped ? helped->symbolicNodes : 0),
      .nodesConcrete = explored.concreteNodes + (helped ? helped->concreteNodes : 0),
      .inputsRun = hybrid_.inputsRun(),
      .inputsFuzzed = hybrid_.inputsFuzzed()};
  for (const auto& [name, count] : suite::statisticNames)
    results.statistics.*count += now.*count - booked_.*count;
  booked_ = now;
  // Connections are numbered after all other sources.
  results.hasConnections |=
      openedSources() >> exploration_.options.interpreter.input.strings.size() != 0;
  for (const auto& [name, time] :
       {std::pair{"debugger", process.time - process.nativeTime},
        {"native", process.nativeTime},
        {"solver", solverTime},
        {"fuzzing", hybrid.fuzzing},
        {"instrumenting", hybrid.compiling},
        {"interpreter", executor_.time() + hybrid.all - hybrid.fuzzing - hybrid.compiling -
                            process.time - solverTime}}) {
    const double seconds = std::max(inSeconds(time), bookedSeconds_[name]);
    results.seconds[name] += seconds - std::exchange(bookedSeconds_[name], seconds);
  }
}

} // namespace breakpath::analyzer
