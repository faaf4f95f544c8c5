#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// Interprets node after node, through calls and returns, until the process has to run.
void execute(ExecutionContext& context);

} // namespace breakpath::interp
