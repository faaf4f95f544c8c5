// The bottom of the stack. Z3 starts with the first problem that gets here.
#pragma once

#include "solver/layers/allowance.h"
#include "solver/layers/layer.h"

namespace breakpath::solver {

LayerPointer z3Layer(const Allowance& allowance);

} // namespace breakpath::solver
