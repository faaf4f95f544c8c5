#include "solver/solver.h"

#include "solver/layers/slicer.h"
#include "solver/z3/z3_layer.h"

#include <optional>
#include <stdexcept>

namespace breakpath::solver {

struct Solver::Stack {
  Stack(Context& context, SolverOptions given, const Cancellation& cancellation)
      : options(std::move(given)), slicer(context),
        layers(z3Layer(options.timeLimit, cancellation, statistics.solverCalls)) {}

  Answer check(const PathCondition& path, Expr query, const Model& current) {
    if (query.isFalse()) return Unsat{};
    if (evaluate(query, current) != 0) return Sat{current};
    slicer.moveTo(path, query);
    Model model = current;
    std::optional<Unknown> unknown;
    for (const Slice& slice : slicer.slicesOfQuery()) {
      const Problem problem{slice.conditions, slice.known, slice.variables, model};
      if (satisfies(evaluate, current, problem.query())) continue;
      Answer answer = layers->solve(problem);
      if (const auto* unsat = std::get_if<Unsat>(&answer))
        return Unsat{slicer.originsOf(unsat->core)};
      if (auto* sat = std::get_if<Sat>(&answer))
        model = std::move(sat->model);
      else
        unknown = std::get<Unknown>(answer);
    }
    return unknown ? Answer(*unknown) : Sat{std::move(model)};
  }

  SolverOptions options;
  SolverStatistics statistics;
  Evaluator evaluate;
  Slicer slicer;
  LayerPointer layers;
};

Solver::Solver(Context& context, SolverOptions options, const Cancellation& cancellation)
    : stack_(std::make_unique<Stack>(context, std::move(options), cancellation)) {}

Solver::~Solver() = default;

Answer Solver::check(const PathCondition& path, Expr query, const Model& current) {
  if (query.width() != 1) throw std::invalid_argument("a query has one bit");
  const auto start = std::chrono::steady_clock::now();
  ++stack_->statistics.queries;
  Answer answer = stack_->check(path, query, current);
  stack_->statistics.time += std::chrono::steady_clock::now() - start;
  return answer;
}

const SolverStatistics& Solver::statistics() const { return stack_->statistics; }

} // namespace breakpath::solver
