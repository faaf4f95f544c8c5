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
      seedMap_(terms_), searcher_(seedMap_, searcher),
      results_(interpreter_.environment(), blankTest(exploration.options), found,
               exploration.callbacks.found),
      tree_(interpreter_.environment(), found),
      executor_(interpreter_.environment(), seedMap_, searcher_, {&results_, &tree_},
                {exploration.options.coverage, exploration.options.limits.depth}),
      limits_(exploration.options.limits, exploration.cancellation, [this] {
        updateStatistics();
        exploration_.callbacks.progressed(found_.results, executor_.waiting());
      }) {
  found.results.seconds = {{"startup", inSeconds(subject_.startupTime)},
                           {"static", inSeconds(subject_.staticTime)}};
  subject_.pass->describeBuild(found.results);
  const interp::InputOptions& input = exploration.options.interpreter.input;
  seedMap_.addSuite(exploration.earlier, input);
  seedMap_.setRange(range);
  for (const debugger::Input& seed : suite::readSeeds(exploration.options.seeds, input))
    seedMap_.addUsersSeed(assignmentOf(seed, input));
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
  executor_.run([&] {
    if (std::exchange(hasHadTurn, true) && pauses()) return false;
    const uint64_t paths = found_.results.statistics.paths;
    limit = limits_.reached(paths, paths - std::min(paths, executor_.progress().merges) +
                                       executor_.waiting() * textBytes / bytesPerTest);
    return !limit;
  });
  updateStatistics();
  tree_.flush();
  // Audits cannot be resumed.
  if (limit && executor_.open().empty())
    executor_.giveUp(*std::exchange(limit, std::nullopt) + " during --verify");
  return limit;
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
  const suite::Statistics now{.stops = process.stops,
                              .launches =
                                  process.launches - interpreter_.bridge().confirmingLaunches(),
                              .queries = solved.queries,
                              .solverCalls = solved.solverCalls,
                              .storeHits = solved.storeHits};
  for (const auto& [name, count] : suite::statisticNames)
    results.statistics.*count += now.*count - booked_.*count;
  booked_ = now;
  // Connections are numbered after all other sources.
  results.hasConnections |=
      openedSources() >> exploration_.options.interpreter.input.strings.size() != 0;
  for (const auto& [name, time] :
       {std::pair{"debugger", process.time - process.nativeTime},
        {"native", process.nativeTime},
        {"solver", solved.time},
        {"interpreter", executor_.time() - process.time - solved.time}}) {
    const double seconds = std::max(inSeconds(time), bookedSeconds_[name]);
    results.seconds[name] += seconds - std::exchange(bookedSeconds_[name], seconds);
  }
}

} // namespace breakpath::analyzer
