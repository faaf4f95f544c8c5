// What parsers ask is large but shallow: propagation settles most of it. Z3 takes longer to read
// such a problem than a SAT solver that is kept takes to answer it.
#pragma once

#include "solver/layers/layer.h"
#include "solver/layers/limits.h"

namespace breakpath::solver {

/// Passes on floats, very large circuits, and what takes many conflicts. Adds one to `calls` for
/// each problem.
LayerPointer satLayer(const Limits& limits, uint64_t& calls, LayerPointer next);

} // namespace breakpath::solver
