#pragma once

#include "solver/terms/walk.h"

#include <algorithm>
#include <span>
#include <unordered_set>
#include <vector>

namespace breakpath::solver {

/// The distinct nodes and variables of some conditions.
struct ProblemSize {
  size_t nodes = 0;
  /// Oldest first, which for the bytes of one input is their order.
  std::vector<Expr> variables;

  explicit ProblemSize(std::span<const Expr> conditions) {
    std::unordered_set<Expr> seen;
    for (const Expr condition : conditions)
      walk(
          condition, [&](Expr expr) { return seen.contains(expr); },
          [&](Expr expr) {
            seen.insert(expr);
            if (expr.op() == Op::Variable) variables.push_back(expr);
          });
    std::ranges::sort(variables, {}, &Expr::variable);
    nodes = seen.size();
  }

  /// Z3 is quick otherwise.
  bool isLarge() const { return nodes >= 1500; }
};

} // namespace breakpath::solver
