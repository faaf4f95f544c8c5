// The check `leak`: at the exit, a heap block that nothing leads to, as LeakSanitizer has it.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

// These do nothing unless the user has asked for the check.

void noteAllocation(ExecutionContext& path, uint64_t block);
void noteRelease(ExecutionContext& path, uint64_t block);
/// A library function of which nothing is known may keep the pointers that it is given.
void noteMayKeep(ExecutionContext& path, const Value& pointer);

enum class Stack : bool { Gone, Alive };

/// Ends the path if it has a leak. Each is reported where it was allocated.
void checkForLeaks(ExecutionContext& path, Stack stack);

} // namespace breakpath::interp
