// Calls, returns and variadic arguments.
#pragma once

#include "interp/path.h"

namespace breakpath::interp {

/// For a Call node: enters the function, applies its model, or leaves it to the machine.
void call(Path& path);
/// For a Return node.
void returnFromFunction(Path& path, const Value& result);
/// For a model: enters a function whose parameters are all pointers. The model's result is then
/// ignored, and it runs again once the function has returned.
void callBack(Path& path, const Routine& callee, std::span<const Value> pointers);
/// Moves the innermost frame past its Call node. `returned` is the callee's register that held the
/// result, if it was interpreted.
void finishCall(Path& path, const Value& result, ir::Register returned = ir::none);

/// The arguments of the innermost frame's Call node.
std::vector<Value> argumentsOf(const Frame& frame);
/// The index in the itinerary's counters of that node.
size_t callCounterOf(const Frame& frame);

void startVariadic(Path& path, const Value& list);
Value nextVariadic(Path& path, const Value& list);

} // namespace breakpath::interp
