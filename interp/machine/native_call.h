// Calls that cross between the interpreter and the machine, in either direction.
#pragma once

#include "interp/path.h"

namespace breakpath::interp {

/// Leaves the innermost frame's call to the machine. `callee` is null if no source declares it.
void callNatively(Path& path, const Routine* callee);
/// The process has just returned from that call, or from a frame that was handed over.
void takeNativeResult(Path& path);

/// For a Return node in a frame that the machine called.
void returnToMachine(Path& path, const Value& result);

/// Ends the path with this exit status, unless more of the program may run or should be compared.
void exitUnlessMachineIsNeeded(Path& path, const Value& status, bool runsHandlers);

} // namespace breakpath::interp
