#include "solver/solver.h"

#include "solver/layers/layers.h"
#include "solver/layers/slicer.h"
#include "solver/sat/sat_layer.h"
#include "solver/stores/chain.h"
#include "solver/z3/log_layer.h"
#include "solver/z3/z3_layer.h"
#include "support/error.h"
#include "support/stopwatch.h"
#include "support/text.h"

#include <algorithm>
#include <optional>
#include <stdexcept>

namespace breakpath::solver {

namespace {

class TimedLayer final : public Layer {
public:
  TimedLayer(std::chrono::nanoseconds& total, LayerPointer next)
      : total_(total), next_(std::move(next)) {}

  Answer solve(const Problem& problem) override {
    const Stopwatch stopwatch(total_);
    return next_->solve(problem);
  }

private:
  std::chrono::nanoseconds& total_;
  LayerPointer next_;
};

} // namespace

SolverLayers parseSolverLayers(std::string_view list) {
  using Switch = std::pair<std::string_view, bool SolverLayers::*>;
  constexpr std::array<Switch, 10> switches{{{"concrete", &SolverLayers::concrete},
                                             {"slicing", &SolverLayers::slicing},
                                             {"order", &SolverLayers::order},
                                             {"ranges", &SolverLayers::ranges},
                                             {"subsets", &SolverLayers::subsets},
                                             {"intervals", &SolverLayers::intervals},
                                             {"canonization", &SolverLayers::canonization},
                                             {"store", &SolverLayers::store},
                                             {"models", &SolverLayers::models},
                                             {"search", &SolverLayers::search}}};
  SolverLayers layers;
  if (list == "all") return layers;
  std::string names;
  for (const auto& [name, member] : switches) {
    layers.*member = false;
    names.append(names.empty() ? "" : ",").append(name);
  }
  if (list == "none") return layers;
  for (size_t start = 0, end = 0; start <= list.size(); start = end + 1) {
    end = std::min(list.find(',', start), list.size());
    const std::string_view name = list.substr(start, end - start);
    const auto* found = std::ranges::find(switches, name, &Switch::first);
    if (found == switches.end())
      throw UserError("the solver has no layer '" + forTerminal(name) + "'",
                      "give all, none, or some of " + names);
    layers.*found->second = true;
  }
  return layers;
}

struct Solver::Stack {
  Stack(Context& context, SolverOptions given, const Cancellation& cancellation)
      : context(context), options(std::move(given)), slicer(context, options.layers.slicing),
        stores(options), top(assemble(cancellation)) {}

  /// From the bottom up. What is luck, or takes longer than a look-up, lies below the store, so
  /// that a later run finds its results there.
  LayerPointer assemble(const Cancellation& cancellation) {
    const SolverLayers& on = options.layers;
    const Limits limits{options.timeLimit, options.memoryLimit, cancellation, effort};
    LayerPointer layer = satLayer(limits, counts.solverCalls, z3Layer(limits));
    layer = std::make_unique<TimedLayer>(statistics.z3Time, std::move(layer));
    if (!options.log.empty()) layer = logLayer(options.log, std::move(layer));

    layer = refinementLayer(tools, context, effort, std::move(layer));
    if (on.search) layer = searchLayer(tools, cancellation, std::move(layer));
    layer = spellingLayer(tools, context, limits, std::move(layer));
    if (on.search) layer = floatRangeLayer(tools, context, effort, std::move(layer));
    const auto makeBackEnd = [&](const Effort& own) {
      return satLayer({limits.time, limits.memory, cancellation, own}, counts.solverCalls, {});
    };
    if (on.intervals) layer = positionLayer(tools, context, effort, makeBackEnd, std::move(layer));
    if (on.models) layer = modelLayer(tools, std::move(layer));
    if (on.store) layer = storeLayer(tools, context, options, stores, counts, std::move(layer));
    if (on.intervals) layer = intervalLayer(tools, std::move(layer));
    if (on.subsets) layer = subsetLayer(std::move(layer));
    if (on.ranges) layer = rangeLayer(tools, std::move(layer));
    if (on.order) layer = orderLayer(tools, std::move(layer));
    return layer;
  }

  Answer check(const PathCondition& path, Expr query, const Model& current) {
    ++statistics.queries;
    if (query.isFalse()) return Unsat{};
    if (holdsAlready({&query, 1}, current)) return Sat{current};
    counts = {};
    Answer answer = solveSlices(path, query, current);
    statistics.solverCalls += counts.solverCalls != 0 ? 1 : 0;
    statistics.storeHits += counts.solverCalls == 0 && counts.storeHits != 0 ? 1 : 0;
    statistics.hardQueries += counts.hardQueries != 0 ? 1 : 0;
    statistics.queryCost += counts.queryCost;
    const auto* sat = std::get_if<Sat>(&answer);
    if (sat != nullptr && options.verify &&
        !satisfies(evaluate, sat->model, path.with(query).conditions()))
      return Unknown{"a model does not satisfy its path"};
    return answer;
  }

  bool holdsAlready(std::span<const Expr> conditions, const Model& current) {
    return options.layers.concrete && satisfies(evaluate, current, conditions);
  }

  Answer solveSlices(const PathCondition& path, Expr query, const Model& current) {
    slicer.moveTo(path, query);
    Model model = current;
    std::optional<Unknown> unknown;
    for (const Slice& slice : slicer.slicesOfQuery()) {
      const Problem problem{slice.conditions, slice.known, slice.variables, model};
      if (holdsAlready(problem.query(), current)) continue;
      Answer answer = top->solve(problem);
      if (const auto* unsat = std::get_if<Unsat>(&answer))
        return Unsat{slicer.originsOf(unsat->core)};
      if (auto* sat = std::get_if<Sat>(&answer))
        model = std::move(sat->model);
      else
        unknown = std::get<Unknown>(answer);
    }
    return unknown ? Answer(*unknown) : Sat{std::move(model)};
  }

  Context& context;
  SolverOptions options;
  Effort effort;
  SolverStatistics statistics;
  /// Of the slices of the query at hand.
  SolverStatistics counts;
  Evaluator evaluate;
  Slicer slicer;
  Tools tools;
  StoreChain stores;
  LayerPointer top;
};

Solver::Solver(Context& context, SolverOptions options, const Cancellation& cancellation)
    : stack_(std::make_unique<Stack>(context, std::move(options), cancellation)) {}

Solver::~Solver() = default;

Answer Solver::check(const PathCondition& path, Expr query, const Model& current, Effort effort) {
  stack_->effort = effort;
  if (query.width() != 1) throw std::invalid_argument("a query has one bit");
  const Stopwatch stopwatch(stack_->statistics.time);
  if (!stack_->options.layers.concrete && !query.isConstant())
    stack_->check(path, stack_->context.unary(Op::Not, query), current);
  Answer answer = stack_->check(path, query, current);
  if (std::holds_alternative<Unknown>(answer))
    stack_->statistics.effortInVain += effort.value_or(0);
  return answer;
}

void Solver::flush() { stack_->stores.flush(); }

const SolverStatistics& Solver::statistics() const { return stack_->statistics; }

} // namespace breakpath::solver
