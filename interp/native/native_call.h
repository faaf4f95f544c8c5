// Calls that cross between the interpreter and the process, in either direction.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// Leaves the innermost frame's call to the process. `callee` is null if no source declares it.
void callNatively(ExecutionContext& context, const Routine* callee);
/// The process has just returned from that call, or from a frame that was run natively.
void takeNativeResult(ExecutionContext& context);

/// For a Return node in a frame that the process called.
void returnToNativeCode(ExecutionContext& context, const Value& result);

/// Ends the path with this exit status, unless more of the program may run or should be compared.
void exitUnlessProcessIsNeeded(ExecutionContext& context, const Value& status, bool runsHandlers);

} // namespace breakpath::interp
