#include "analyzer/hybrid/concolic.h"

#include "analyzer/hybrid/shortening.h"
#include "solver/terms/bits.h"
#include "support/ranking.h"

namespace breakpath::analyzer {
namespace {

constexpr uint64_t workOfTrace = 400'000;
constexpr size_t mostQuestionsOfTrace = 3000;
constexpr size_t mostInputsWaiting = 4000;
constexpr size_t mostRetries = 200;
constexpr std::array<uint32_t, 4> efforts{4, 40, 400, 3000};
/// How much more than retries all else gets.
constexpr uint64_t othersShare = 3;
/// The bytes after an input's end can be solved for only if they are there.
constexpr size_t spareBytes = 12;

uint64_t siteOf(const interp::State& state, const interp::Question& question) {
  constexpr int ownFrames = 3;
  uint64_t hash = solver::mixHash(
      question.labels.empty() ? 0 : uint64_t{question.labels.front().target} + 1,
      question.bug ? 2 + uint64_t(*question.bug) : question.otherAnswer.value_or(false));
  int own = 0;
  for (auto frame = state.frames.rbegin(); frame != state.frames.rend() && own < ownFrames;
       ++frame) {
    hash = solver::mixHash(hash, keyOfNode(**frame));
    own += !(*frame)->function().isLibrary;
  }
  return hash;
}

debugger::Input withSpareBytes(debugger::Input input) {
  input.standardInput.append(spareBytes, '\0');
  for (debugger::InputString& string : input.strings)
    if (string.channel == debugger::Channel::File ||
        string.channel == debugger::Channel::Connection)
      string.bytes.append(spareBytes, '\0');
  return input;
}

/// The newest `most` of the conditions, less those on floats.
solver::PathCondition simplified(const solver::PathCondition& path, solver::PathCondition bounds,
                                 size_t most) {
  for (const solver::Expr condition :
       path.conditions(std::max(bounds.size(), path.size() - std::min(most, path.size()))))
    if (!condition.node().usesFloats) bounds = bounds.with(condition);
  return bounds;
}

} // namespace

void ConcolicSearch::add(const InputRunner::Run& run) {
  const auto rank = [&](size_t spare) {
    return std::tuple(!run.runsChange, !run.coversNewBranch, sizeOf(run.input) + spare);
  };
  if (run.coversNewBranch || !toTrace_.contains(rank(spareBytes)))
    toTrace_.emplace(rank(spareBytes), withSpareBytes(run.input));
  toTrace_.emplace(rank(0), run.input);
  while (toTrace_.size() > mostInputsWaiting) toTrace_.erase(std::prev(toTrace_.end()));
}

bool ConcolicSearch::isCovered(const Way& way) const {
  return way.isTakenIn(runner_.environment().coverage) || way.isTakenIn(explored_);
}

void ConcolicSearch::trace(const debugger::Input& input) {
  std::unordered_set<solver::Expr> seen;
  std::vector<Query> queries;
  runner_.trace(
      input, workOfTrace, [&](const interp::State& state, const interp::Question& question) {
        if (!seen.insert(question.condition).second) return true;
        const interp::Frame& frame = *state.frames.back();
        const ir::Place place = runner_.environment().image.placeOf(state).value_or(frame.place());
        Query& query =
            queries.emplace_back(question.bug ? Check : Other, state.condition, question.condition,
                                 state.model, siteOf(state, question));
        query.line = {place.file, place.begin.line};
        if (question.otherAnswer) {
          query.way = Way::of(frame.function(), frame.routine->id, frame.pc, question.labels,
                              *question.otherAnswer);
          if (!isCovered(*query.way)) query.kind = UncoveredBranch;
        }
        return queries.size() < mostQuestionsOfTrace;
      });
  sortStably(queries, [](const Query& query) { return query.kind; });
  std::ranges::move(queries, std::back_inserter(queries_));
  earned_ += 0.5;
}

bool ConcolicSearch::isDue(const Query& query) {
  Site& site = sites_[query.site];
  if (++site.met < site.askedAgainAt) return false;
  const auto charge = charged_.find(query.line);
  const uint64_t cost = charge == charged_.end() ? 0 : charge->second / efforts[0];
  const bool isUncovered = query.kind == UncoveredBranch && !isCovered(*query.way);
  ++site.asked;
  site.askedAgainAt = site.met + cost +
                      site.asked / (query.kind == Check ? 128
                                    : isUncovered       ? 32
                                                        : 4);
  return true;
}

std::optional<debugger::Input> ConcolicSearch::ask(Query query) {
  interp::Environment& environment = runner_.environment();
  solver::Solver& solver = environment.solver;
  const uint32_t effort = efforts[query.attempt];
  const solver::SolverStatistics before = solver.statistics();
  solver::Answer answer = solver.check(query.path, query.condition, query.model, effort);
  const auto tryWithNewest = [&](size_t conditions) {
    answer = solver.check(simplified(query.path, runner_.inputBounds(), conditions),
                          query.condition, query.model, effort);
  };
  const bool ranOut = std::holds_alternative<solver::Unknown>(answer);
  if (ranOut) tryWithNewest(16);
  // The earlier conditions may only be those of this path, and not of all that come here.
  if (!std::holds_alternative<solver::Sat>(answer) && query.kind == UncoveredBranch)
    tryWithNewest(0);
  if (solver.statistics().hardQueries > before.hardQueries) {
    interp::SolverCost& cost = environment.solverCosts[query.line];
    cost = {cost.queries + 1, cost.time + solver.statistics().time - before.time};
    earned_ += 0.5;
  }
  if (ranOut) {
    charged_[query.line] += effort;
    if (query.kind != Other && ++query.attempt < efforts.size() && retries_.size() < mostRetries &&
        std::ranges::count(retries_, query.site, &Query::site) < 2)
      retries_.push_back(query);
  }
  const auto* sat = std::get_if<solver::Sat>(&answer);
  if (!sat) return std::nullopt;
  return environment.inputs.presentValuesOf(sat->model);
}

std::optional<debugger::Input> ConcolicSearch::retry() {
  const auto next = std::ranges::min_element(retries_, {}, [&](const Query& query) {
    return charged_[query.line] + efforts[query.attempt];
  });
  Query query = std::move(*next);
  retries_.erase(next);
  if (query.way && isCovered(*query.way)) return std::nullopt;
  retried_ += efforts[query.attempt];
  return ask(std::move(query));
}

std::optional<debugger::Input> ConcolicSearch::step() {
  if (queries_.empty()) {
    if (!retries_.empty() &&
        (toTrace_.empty() || static_cast<double>(retried_ * othersShare) < earned_))
      return retry();
    trace(toTrace_.extract(toTrace_.begin()).mapped());
    return std::nullopt;
  }
  const solver::SolverStatistics& statistics = runner_.environment().solver.statistics();
  for (const uint64_t hard = statistics.hardQueries;
       !queries_.empty() && statistics.hardQueries == hard;) {
    Query query = std::move(queries_.front());
    queries_.pop_front();
    if (!isDue(query)) continue;
    if (std::optional<debugger::Input> input = ask(std::move(query))) return input;
  }
  return std::nullopt;
}

} // namespace breakpath::analyzer
