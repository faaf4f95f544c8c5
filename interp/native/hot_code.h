// When the interpreter leaves code with source to the process.
//
// A stop costs as much as some ten thousand nodes, so short work is interpreted whether or not
// input reaches it, which also checks its accesses. A loop or a recursion that goes on for longer
// than its budget without touching input is run natively.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// At a jump back to the head of the frame's innermost loop.
void requestNativeRunIfHot(ExecutionContext& context, const Frame& frame, Frame::Loop& loop);
/// Whether a call of `callee` from the innermost frame is part of a hot recursion.
bool recursionIsHot(ExecutionContext& context, const Routine& callee);

/// Whether the process would have to stop at each of many visits of a statement's anchor, to get to
/// the latest.
bool isExpensiveToReach(ExecutionContext& context, ir::StatementId statement);

/// At a statement with an anchor, once the process was asked for. False if it cannot take over
/// here.
bool runHotRangeNatively(ExecutionContext& context);
/// Leaves the rest of the current statement to the process.
void runStatementNatively(ExecutionContext& context, const NeedsNativeRun& need);

} // namespace breakpath::interp
