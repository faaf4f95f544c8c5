// Evaluating expressions without changing the path.
//
//   i < 12 && seats[i] == 1
//
// C evaluates that in two ways, by what `i` is, and for a negative `i` it has no value at all. So
// each way is taken on a copy of the state, and the answers are joined.
#pragma once

#include "step/expressions/evaluator.h"

namespace breakpath::step {

/// Where an expression is asked.
struct Viewpoint {
  DebugTarget& debuggee;
  Symbols& symbols;
  const interp::State& state;
  /// An index into its frames.
  size_t frame = 0;
};

/// Calls `use`, perhaps several times, until it has got through with the current input. Throws
/// CommandError if it goes wrong for that input. What it reads is added to `trace`, if any.
void inspect(const Viewpoint& viewpoint, const std::function<void(Evaluator&)>& use,
             interp::Trace* trace = nullptr);

struct Formula {
  solver::Expr value;
  /// For which inputs of the path it has that value.
  solver::Expr isDefined;
  /// Otherwise it may have a value for other inputs too.
  bool isWhole = true;
};

/// For all inputs of the path. Throws CommandError.
Formula formulaOf(const Viewpoint& viewpoint,
                  const std::function<interp::Term(Evaluator&)>& compute);

} // namespace breakpath::step
