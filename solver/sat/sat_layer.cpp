#include "solver/sat/sat_layer.h"

#include "solver/sat/clauses.h"
#include "solver/terms/tape.h"

#include <algorithm>

namespace breakpath::solver {
namespace {

// Effort is counted in gates and conflicts, not in time, so that the result is the same in every
// run.
constexpr size_t mostGates = 400'000;
constexpr int mostConflicts = 50'000;
/// What a millisecond buys. Each conflict costs more in a larger circuit.
constexpr size_t gatesPerEffort = 3000;
constexpr size_t conflictsPerEffort = 25;
constexpr size_t smallCircuit = 20'000;

class SatLayer : public Layer {
public:
  SatLayer(const Limits& limits, uint64_t& calls, LayerPointer next)
      : limits_(limits), calls_(calls), next_(std::move(next)) {}

  Answer solve(const Problem& problem) override {
    if (limits_.cancellation.requested()) return limits_.reasonForStop();
    ++calls_;
    if (std::ranges::any_of(problem.conditions, &Expr::usesFloats)) return next_->solve(problem);
    deadline_ = Cancellation::Clock::now() + limits_.time;
    const bool isBuilt = prepareFor(problem);
    if (isBuilt)
      if (std::optional<Answer> answer = attempt(problem)) return std::move(*answer);
    // What was learned serves the next attempt.
    if (!isBuilt || !limits_.effort) clauses_.reset();
    if (limits_.effort) return Limits::outOfEffort();
    return givesUp() ? limits_.reasonForStop() : next_->solve(problem);
  }

private:
  bool givesUp() const {
    return limits_.cancellation.requested() || Cancellation::Clock::now() >= deadline_;
  }

  bool prepareFor(const Problem& problem) {
    if (clauses_ && build(problem) && isWorthKeepingFor(problem)) return true;
    clauses_.emplace([this] { return givesUp(); });
    return build(problem);
  }

  bool build(const Problem& problem) {
    const size_t most =
        limits_.effort ? std::min(mostGates, clauses_->gates() + *limits_.effort * gatesPerEffort)
                       : mostGates;
    return std::ranges::all_of(problem.conditions,
                               [&](Expr condition) { return clauses_->build(condition, most); });
  }

  int conflictsAllowed() const {
    if (!limits_.effort) return mostConflicts;
    const size_t conflicts = *limits_.effort * conflictsPerEffort * smallCircuit /
                             std::max(smallCircuit, clauses_->gates());
    return static_cast<int>(std::min<size_t>(conflicts + 1, mostConflicts));
  }

  /// A model has to satisfy every clause in the solver, so those of past problems slow it down.
  bool isWorthKeepingFor(const Problem& problem) {
    constexpr size_t harmlessGates = 5000;
    if (clauses_->gates() <= harmlessGates) return true;
    tape_.record(problem.conditions);
    size_t needed = 0;
    for (size_t step = 0; step < tape_.size(); ++step)
      needed += clauses_->gatesOf(tape_[step].expr);
    return clauses_->gates() <= harmlessGates + 3 * needed;
  }

  std::optional<Answer> attempt(const Problem& problem) {
    // With the query first, a refutation stops at the oldest conditions that it needs.
    std::vector<Expr> conditions(problem.query().begin(), problem.query().end());
    conditions.insert(conditions.end(), problem.path().begin(), problem.path().end());
    const std::optional<bool> isSatisfiable = clauses_->check(conditions, conflictsAllowed());
    if (!isSatisfiable) return std::nullopt;
    if (!*isSatisfiable) return Unsat{smallCoreAmong(std::move(conditions), problem)};
    Model model = problem.start;
    for (const Expr variable : problem.variables)
      model.set(variable.variable(), clauses_->valueOf(variable, model[variable.variable()]));
    if (!satisfies(evaluate_, model, problem.conditions)) return std::nullopt;
    return Sat{std::move(model)};
  }

  /// Drops conditions of the path that turn out to be needless, with a bounded effort.
  std::vector<Expr> smallCoreAmong(std::vector<Expr> core, const Problem& problem) {
    constexpr int conflictsOfTrial = 200;
    const auto isUnused = [&](Expr condition) { return !clauses_->isInCore(condition); };
    const auto isOfPath = [&](Expr condition) {
      return std::ranges::count(problem.query(), condition) == 0;
    };
    std::erase_if(core, isUnused);
    size_t kept = std::ranges::find_if(core, isOfPath) - core.begin();
    for (int trials = 8; trials > 0 && kept < core.size() && core.size() > 2; --trials) {
      std::vector<Expr> fewer = core;
      fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(kept));
      if (clauses_->check(fewer, conflictsOfTrial) != false) {
        ++kept;
        continue;
      }
      std::erase_if(fewer, isUnused);
      core = std::move(fewer);
    }
    return core;
  }

  Limits limits_;
  Cancellation::Clock::time_point deadline_;
  uint64_t& calls_;
  LayerPointer next_;
  std::optional<Clauses> clauses_;
  Tape tape_;
  Evaluator evaluate_;
};

} // namespace

LayerPointer satLayer(const Limits& limits, uint64_t& calls, LayerPointer next) {
  return std::make_unique<SatLayer>(limits, calls, std::move(next));
}

} // namespace breakpath::solver
