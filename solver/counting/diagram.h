// Conditions as a binary decision diagram, copied out of BuDDy so that it can be counted with
// integers of any size.
#pragma once

#include "solver/solver.h"

#include <unordered_set>

namespace breakpath::solver {

struct Diagram {
  struct Branch {
    /// Which of the counted bits it tests.
    unsigned level;
    /// Indexes of earlier branches.
    size_t ifZero;
    size_t ifOne;
  };
  /// The first two stand for false and true, at level `bits`.
  std::vector<Branch> branches;
  size_t root = 0;
  unsigned bits = 0;
};

struct DiagramLimits {
  int nodes;
  Cancellation::Clock::time_point deadline;
  const Cancellation& cancellation;
};

/// Variables that are not `counted` may have any value, and do not appear in the diagram.
std::variant<Diagram, Unknown> buildDiagram(std::span<const Expr> conditions,
                                            const std::unordered_set<Expr>& counted,
                                            const DiagramLimits& limits);

} // namespace breakpath::solver
