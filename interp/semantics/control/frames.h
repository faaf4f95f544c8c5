// Making and ending frames, and the stack blocks that they own.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// A provisional frame at the function's first node, with nothing initialised.
Frame& pushFrame(ExecutionContext& path, const Routine& routine);
void popFrame(ExecutionContext& path);

/// For an Allocate node.
Value allocateOnStack(ExecutionContext& path, const Value& size);
/// Notes which local points to each new block, now that the frame is at a statement with an anchor.
void findHolders(ExecutionContext& path);
/// Forgets variable-length arrays whose scope has ended, as their space may be in other use.
void dropEndedArrays(ExecutionContext& path);

/// Makes the decisions that the process's stack depends on. It may fork.
void prepareToSynchronize(ExecutionContext& path);
/// Before the innermost frame ends. If the stack is large and larger than it ever was, the process
/// goes there too, and the path ends if it overflows on the way.
void checkStackFits(ExecutionContext& path);

} // namespace breakpath::interp
