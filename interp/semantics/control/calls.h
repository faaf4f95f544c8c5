// Calls, returns and variadic arguments.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// For a Call node: enters the function, applies its model, or leaves it to the process.
void call(ExecutionContext& context);
/// For a Return node.
void returnFromFunction(ExecutionContext& context, const Value& result);
/// For a model: enters a function whose parameters are all pointers. The model's result is then
/// ignored, and it runs again once the function has returned.
void callBack(ExecutionContext& context, const Routine& callee, std::span<const Value> pointers);
/// Moves the innermost frame past its Call node. `returned` is the callee's register that held the
/// result, if it was interpreted.
void finishCall(ExecutionContext& context, const Value& result, ir::Register returned = ir::none);

/// The arguments of the innermost frame's Call node.
std::vector<Value> argumentsOf(const Frame& frame);
/// The index in the replay log's counters of that node.
size_t callCounterOf(const Frame& frame);

void startVariadic(ExecutionContext& context, const Value& list);
Value nextVariadic(ExecutionContext& context, const Value& list);

} // namespace breakpath::interp
