// A formula without the choices that a path has settled.
//
// After `read(0, in, 4) == 4`, `stdin.length == 0 ? 190 : stdin[0]` is just `stdin[0]`.
#pragma once

#include "step/target/debug_target.h"

#include <unordered_map>

namespace breakpath::step {

using Originals = std::unordered_map<solver::Expr, solver::Expr>;

/// It has the same value for all inputs that meet `conditions`, as the current one does. What is
/// too large, or has no quick answer, stays as it is. Each part that changes is added to
/// `originals`.
solver::Expr simplifyUnder(DebugTarget& debuggee, const solver::PathCondition& conditions,
                           solver::Expr formula, Originals& originals);

} // namespace breakpath::step
