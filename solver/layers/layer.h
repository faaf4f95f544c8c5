// The one interface of the solver's stack. A layer answers what it can, and asks the next for the
// rest.
#pragma once

#include "solver/solver.h"

namespace breakpath::solver {

/// A conjunction. Its spans and its model belong to the caller.
struct Problem {
  /// All different, oldest first: those of the path, then those of the query.
  std::span<const Expr> conditions;
  /// How many of them are the path's. These hold under `start`.
  size_t known = 0;
  /// All that the conditions mention.
  std::span<const Expr> variables;
  const Model& start;

  std::span<const Expr> path() const { return conditions.first(known); }
  std::span<const Expr> query() const { return conditions.subspan(known); }

  /// `start`, with the problem's variables as `other` has them.
  Model withValuesOf(const Model& other) const {
    Model model = start;
    for (const Expr variable : variables)
      model.set(variable.variable(), other[variable.variable()]);
    return model;
  }
};

class Layer {
public:
  virtual ~Layer() = default;
  /// A model differs from `problem.start` only in the problem's variables. A core is a subset of
  /// its conditions that is unsatisfiable by itself, so it has conditions of the query too.
  virtual Answer solve(const Problem& problem) = 0;
};

using LayerPointer = std::unique_ptr<Layer>;

/// Tries the newest conditions first, as they are the likeliest to fail.
inline bool satisfies(Evaluator& evaluate, const Model& model, std::span<const Expr> conditions) {
  for (size_t i = conditions.size(); i-- > 0;)
    if (evaluate(conditions[i], model) == 0) return false;
  return true;
}

} // namespace breakpath::solver
