// The bottom of the stack. Z3 starts with the first problem that gets here.
#pragma once

#include "solver/layers/layer.h"
#include "solver/layers/limits.h"

namespace breakpath::solver {

LayerPointer z3Layer(const Limits& limits);

} // namespace breakpath::solver
