#include "analyzer/suite_builder.h"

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
      interpreter_(subject_.pass->sources, subject_.pass->analysis, *subject_.process, terms_,
                   solver_, exploration.options.interpreter, exploration.cancellation),
      seedMap_(terms_), results_(interpreter_.environment(), blankTest(exploration.options), found,
                                 exploration.callbacks.found),
      tree_(interpreter_.environment(), found),
      hybrid_({exploration.options, exploration.target, subject_.pass->sources, interpreter_, found,
               blankTest(exploration.options), exploration.callbacks.found}),
      usesHybrid_(!range.from && !range.to),
      executor_(interpreter_.environment(), seedMap_, searcher, {&results_, &tree_, &hybrid_},
                {.coverage = exploration.options.coverage,
                 .maxDepth = exploration.options.limits.depth,
                 .solverTime = exploration.options.solver.timeLimit}),
      limits_(exploration.options.limits, exploration.cancellation, [this] { showProgress(); }) {
  found.results.seconds = {{"startup", inSeconds(subject_.startupTime)},
                           {"static", inSeconds(subject_.staticTime)}};
  subject_.pass->describeBuild(found.results);
  seedMap_.addSuite(exploration.earlier, exploration.options.interpreter.input);
  seedMap_.setRange(range);
  addSeeds();
}

void SuiteBuilder::addSeeds() {
  const suite::RunOptions& options = exploration_.options;
  size_t number = 0;
  const auto isOurs = [&] {
    return !exploration_.worker || number++ % options.jobs == exploration_.worker;
  };
  for (debugger::Input& seed : suite::readSeeds(options.seeds, options.interpreter.input)) {
    seedMap_.addUsersSeed(assignmentOf(seed, options.interpreter.input));
    if (isOurs()) hybrid_.addSeed(std::move(seed));
  }
  for (const auto& [name, test] : exploration_.earlier.tests) {
    if (!isOurs()) continue;
    // The program has not changed since the tests of a resumed run were made.
    if (options.resumes)
      hybrid_.addKnown(test.input);
    else
      hybrid_.addSeed(test.input);
  }
  for (const debugger::Input& input : exploration_.knownInputs)
    if (isOurs()) hybrid_.addKnown(input);
}

std::optional<std::string> SuiteBuilder::explore(const std::function<bool()>& pauses) {
  std::optional<std::string> limit;
  bool hasHadTurn = false;
  // A path that waits is saved with each byte of its arguments and variables. So many take as long
  // as a test.
  constexpr uint64_t bytesPerTest = 30;
  uint64_t textBytes = 0;
  for (const interp::StringOption& string : exploration_.options.interpreter.input.strings)
    textBytes += string.isText() ? string.size.greatest : 0;
  const auto goesOn = [&] {
    if (std::exchange(hasHadTurn, true) && pauses()) return false;
    const uint64_t paths = found_.results.statistics.paths;
    limit = limits_.reached(paths, paths - std::min(paths, executor_.progress().merges) +
                                       found_.progress.provisionalTests.size() +
                                       executor_.waiting() * textBytes / bytesPerTest);
    if (!limit) limit = exploration_.stopFor(found_.results);
    return !limit;
  };
  executor_.run([&] {
    while (goesOn())
      if (!usesHybrid_ || !hybrid_.takeTurn(executor_)) return true;
    return false;
  });
  updateStatistics();
  hybrid_.flushCoverage();
  tree_.flush();
  // Audits cannot be resumed.
  if (limit && executor_.open().empty())
    executor_.giveUp(*std::exchange(limit, std::nullopt) + " during --verify");
  return limit;
}

void SuiteBuilder::runSeeds() {
  if (usesHybrid_ && hybrid_.hasSeeds()) searchOn([&] { return !hybrid_.hasSeeds(); });
}

void SuiteBuilder::searchOn(const std::function<bool()>& pauses) {
  while (!pauses() && !limits_.reached(0, found_.progress.provisionalTests.size()) &&
         !exploration_.stopFor(found_.results) && hybrid_.takeTurn(executor_))
    continue;
  updateStatistics();
  hybrid_.flushCoverage();
}

void SuiteBuilder::describeUnfinished() {
  constexpr std::chrono::milliseconds leastWorthNaming(100);
  for (const interp::State* state : executor_.unfinishedWithNewBranch()) {
    suite::Test test = blankTest(exploration_.options);
    test.input = interpreter_.inputOf(*state);
    found_.addProvisional(std::move(test));
  }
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
