// Keeps merge formulas small. Every step here leaves a formula at least as strong, or drops only
// what is true of every state.
#pragma once

#include "merge/summary.h"
#include "solver/solver.h"

#include <set>
#include <unordered_map>

namespace breakpath::merge {

class Tidier {
public:
  /// `found` is the checks whose bugs are known.
  Tidier(Vocabulary& vocabulary, solver::Solver& solver, const std::set<Check>& found)
      : vocabulary_(vocabulary), solver_(solver), found_(found) {}

  /// `state` is the one that the summary was learned from. False if it is too large to keep.
  bool tidy(Summary& summary, const interp::State& state);

private:
  void fillInPins(Summary& summary, const interp::State& state);
  bool pinCommonestConstant(Summary& summary, const interp::State& state);
  bool isNeedless(Guard& guard);

  Vocabulary& vocabulary_;
  solver::Solver& solver_;
  const std::set<Check>& found_;
  std::unordered_map<Expr, bool> isValid_;
};

} // namespace breakpath::merge
