// The process lags behind the interpreter, and catches up only when it is needed.
//
// To catch up is to run to the visit of an anchor that the interpreter has counted, and to compare.
// That adds a leg to the path's itinerary. To look at the process is to do the same run only to
// learn addresses and uninitialised bytes; the path does not keep it.
#pragma once

#include "interp/path.h"

namespace breakpath::interp {

/// Makes the decisions that the process's stack depends on. It may fork.
void prepareToCatchUp(Path& path);

/// To the statement that the innermost frame has just begun, which has an anchor. The path must
/// have been prepared before it counted that statement's visit.
void catchUpWithStatement(Path& path);
/// To the innermost frame's call instruction.
void catchUpWithCall(Path& path, const debugger::CallInstruction& instruction);
/// The same for a call whose instruction is not known, to the first instruction of the callee.
/// Gives the address that it returns to.
debugger::Address catchUpWithCallee(Path& path, debugger::Address entry);

/// To the return from the innermost frame, which the machine called, and ends that frame.
void catchUpWithReturn(Path& path, const Value& result);
/// To the last anchor that was passed, with no comparison, as the interpreter is past it.
void goToLastAnchor(Path& path);

/// Gives real addresses to all frames, and to `object` if it can be found.
void lookAtProcess(Path& path, ObjectId object);

/// The steps of the above. They do not judge where the process ends up.
debugger::Stop reachWaypoint(Path& path, const Waypoint& waypoint, Start start);
debugger::Stop reachCall(Path& path, const debugger::CallInstruction& instruction, Start start);
/// To a visit that was counted earlier in this leg.
debugger::Stop reachCall(Path& path, const debugger::CallInstruction& instruction, uint64_t visit,
                         Start start);
/// The waypoint of the innermost frame that has code.
const Waypoint& innermostWaypoint(const Path& path);

/// The process has gone from the end of the last leg to the `visits`th visit of `anchor`.
void addLeg(Path& path, debugger::Anchor anchor, uint64_t visits, Event event);
/// Ends the path unless the process arrived.
void expectArrival(Path& path, const debugger::Stop& stop);

} // namespace breakpath::interp
