// The process lags behind the interpreter, and is synchronized only when it is needed.
//
// To synchronize is to run to the visit of an anchor that the interpreter has counted, and to
// compare. That adds a segment to the path's replay log. To look at the process is to do the same
// run only to learn addresses and uninitialised bytes; the path does not keep it.
#pragma once

#include "interp/native/native_context.h"

namespace breakpath::interp {

/// To the statement that the innermost frame has just begun, which has an anchor. The path must
/// have been prepared before it counted that statement's visit.
void synchronizeAtStatement(NativeContext& path);
/// To the innermost frame's call instruction.
void synchronizeAtCall(NativeContext& path, const debugger::CallInstruction& instruction);
/// The same for a call whose instruction is not known, to the first instruction of the callee.
/// Gives the address that it returns to.
debugger::Address synchronizeAtCallee(NativeContext& path, debugger::Address entry);

/// To the return from the innermost frame, which the process called, and ends that frame.
void synchronizeAtReturn(NativeContext& path, const Value& result);
/// To the last anchor that was passed, with no comparison, as the interpreter is past it.
void goToLastAnchor(NativeContext& path);

/// The steps of the above. They do not judge where the process ends up.
debugger::Stop reachPoint(NativeContext& path, const ExecutionPoint& point, Start start);
debugger::Stop reachCall(NativeContext& path, const debugger::CallInstruction& instruction,
                         Start start);
/// To a visit that was counted earlier in this segment.
debugger::Stop reachCall(NativeContext& path, const debugger::CallInstruction& instruction,
                         uint64_t visit, Start start);
/// The innermost frame that has code, and its execution point.
const Frame& frameWithCode(const NativeContext& path);
const ExecutionPoint& innermostPoint(const NativeContext& path);

/// The process has gone from the end of the last segment to the `visits`th visit of `anchor`.
void addSegment(NativeContext& path, debugger::Anchor anchor, uint64_t visits, Event event);
/// Ends the path unless the process arrived.
void expectArrival(NativeContext& path, const debugger::Stop& stop);

} // namespace breakpath::interp
