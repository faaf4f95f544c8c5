// The bottom of the stack. Z3 starts with the first problem that gets here.
#pragma once

#include "solver/layers/layer.h"

namespace breakpath::solver {

/// Adds one to `calls` for each problem.
LayerPointer z3Layer(const SolverOptions& options, const Cancellation& cancellation,
                     uint64_t& calls);

} // namespace breakpath::solver
