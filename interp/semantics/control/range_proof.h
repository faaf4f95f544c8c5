// Proves that a loop or a function keeps all its accesses in bounds, so that the process may run
// it.
//
//   for (unsigned n = 2; n < below; n++) composite[n] = 1;
//
// The static pass cannot know `below` or the size of the block. Here both are at hand, as the proof
// starts from a path's state. It is an abstract interpretation over intervals, which follows calls.
// Memory that the code does not write keeps its values, and all else may hold anything.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// For all that the innermost frame does from its current statement on, until it leaves `range`.
bool provesAccesses(ExecutionContext& path, NodeRange range);

/// From the head of a loop to the last jump back to it.
NodeRange loopAt(const ir::Function& function, ir::NodeId head);

} // namespace breakpath::interp
