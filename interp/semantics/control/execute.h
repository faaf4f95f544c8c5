#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// The result of the current node, which must be one that gives nothing else.
Value evaluatePurely(ExecutionContext& path, const ir::Node& node);

/// Before any of the program has run.
State initialState(Environment& environment);
/// Follows the path, in the interpreter and in the process by turns, until it ends or reaches its
/// bounds.
Ending follow(ExecutionContext path);

} // namespace breakpath::interp
