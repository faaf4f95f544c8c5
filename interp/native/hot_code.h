// When the interpreter leaves code with source to the process.
//
// A stop costs as much as some ten thousand nodes, so short work is interpreted whether or not
// input reaches it, which also checks its accesses. A loop or a recursion that goes on for longer
// than its budget without touching input is run natively.
#pragma once

#include "interp/native/native_context.h"

namespace breakpath::interp {

void requestNativeRunIfHot(NativeContext& context, Frame::Loop& loop);
bool recursionIsHot(NativeContext& context, const Routine& callee);

bool runHotRangeNatively(NativeContext& context);
void runStatementNatively(NativeContext& context, const NeedsNativeRun& need);

} // namespace breakpath::interp
