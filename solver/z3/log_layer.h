#pragma once

#include "solver/layers/layer.h"

namespace breakpath::solver {

/// Appends each problem to `file` as an SMT-LIB script that ends with `(reset)`, and passes it on.
/// Throws UserError if the file cannot be opened.
LayerPointer logLayer(const std::string& file, LayerPointer next);

} // namespace breakpath::solver
