#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// Moves the path to the input that shows its bug best: the least `distance` first, then the
/// path's preferences, then a short input, then a printable one. The effort is bounded.
void chooseWitness(ExecutionContext& path, const std::optional<Term>& distance);

} // namespace breakpath::interp
