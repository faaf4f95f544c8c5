// Calls, returns and variadic arguments.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// For a Call node: enters the function, applies its model, or leaves it to the process.
void call(ExecutionContext& path);
/// For a Return node.
void returnFromFunction(ExecutionContext& path, const Value& result);
/// For a model: enters a function whose parameters are all pointers. The model's result is then
/// ignored, and it runs again once the function has returned.
void callBack(ExecutionContext& path, const Routine& callee, std::span<const Value> pointers);
/// Moves the innermost frame past its Call node. `returned` is the callee's register that held the
/// result, if it was interpreted.
void finishCall(ExecutionContext& path, const Value& result, ir::Register returned = ir::none);

void startVariadic(ExecutionContext& path, const Value& list);
Value nextVariadic(ExecutionContext& path, const Value& list);

/// Ends the path with this exit status, unless more of the program may run or should be compared.
void exitUnlessProcessIsNeeded(ExecutionContext& path, const Value& status, bool runsHandlers);

} // namespace breakpath::interp
