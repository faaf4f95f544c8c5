// What the user asks of the solver.
#pragma once

#include "step/target/debug_target.h"

namespace breakpath::step {

/// Can `query` hold after `conditions`, which the current input meets? A new input is short and
/// printable where it can be, or else near to one that the user gave.
solver::Answer findInput(DebugTarget& debuggee, const interp::State& state,
                         const solver::PathCondition& conditions, solver::Expr query);

struct Range {
  /// Some input gives each.
  solver::Bits least = 0;
  solver::Bits greatest = 0;
  /// Otherwise the solver did not say in time whether there is more beyond.
  bool isExact = true;
  bool mayBeNan = false;
  bool isOnlyNan = false;
};

/// Over the inputs that meet `conditions`, as the current one does.
Range rangeOf(DebugTarget& debuggee, const solver::PathCondition& conditions, solver::Expr value,
              solver::Reading reading);

} // namespace breakpath::step
