// Seeing a bug happen in the real process before it is shown to anyone.
//
// The process starts from before it took any input, with nothing patched, and runs to the very
// visit of the faulty statement. These functions use up the path, which should be a copy.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// Most overflows do not crash. This checks that an instruction of the statement touches those
/// bytes or, at a library call, that the real arguments and memory are the predicted ones.
bool confirmTouch(ExecutionContext& witness, const Value& pointer, uint64_t size);

/// Checks that the process dies in the current statement.
bool confirmDeath(ExecutionContext& witness);

/// The same, except that a compiler may do without dividing, as GCC does for `1 / x` and `x / -1`.
/// Then this checks that the process comes to the statement with the predicted memory.
bool confirmDivision(ExecutionContext& witness);

/// For a bug that leaves no trace: the process comes to the statement with the predicted memory.
bool confirmOperands(ExecutionContext& witness);

/// Checks that the process exits with this block of its heap not freed.
bool confirmStillAllocated(ExecutionContext& witness, uint64_t block);

/// Checks that the process, having come as far, is still in the current function a while later.
bool confirmEndless(ExecutionContext& witness);

} // namespace breakpath::interp
