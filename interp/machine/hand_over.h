// When the interpreter leaves code with source to the machine.
//
// A stop costs as much as some ten thousand nodes, so short work is interpreted whether or not
// input reaches it, which also checks its accesses. A loop or a recursion that goes on for longer
// than its budget without touching input is handed over.
#pragma once

#include "interp/path.h"

namespace breakpath::interp {

/// At a jump back to the head of the frame's innermost loop.
void askForMachineIfHot(Path& path, const Frame& frame, Frame::Loop& loop);
/// Whether a call of `callee` from the innermost frame is part of a hot recursion.
bool recursionIsHot(Path& path, const Routine& callee);

/// Whether the process would have to stop at each of many visits of a statement's anchor, to get to
/// the latest.
bool isDearToReach(Path& path, ir::StatementId statement);

/// At a statement with an anchor, once the machine was asked for. False if it cannot take over
/// here.
bool handOver(Path& path);
/// Leaves the rest of the current statement to the machine.
void handOverStatement(Path& path, const NeedsMachine& need);

} // namespace breakpath::interp
