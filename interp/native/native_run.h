#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// Runs the process from the end of the path's last segment until the interpreter has something to
/// do: a site is reached, or what the innermost frame awaits has happened.
void runNatively(ExecutionContext& context);

} // namespace breakpath::interp
