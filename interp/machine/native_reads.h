// Native code reads too. This tells the trace what it may have read, and folds the same into the
// path's record of the state that lies hidden in libraries.
#pragma once

#include "interp/machine/exposure.h"

namespace breakpath::interp {

/// Before the innermost frame's call runs natively. A pure function neither uses nor leaves state.
void noteNativeCall(Path& path, std::span<const Value> arguments, Reach reach, bool isPure);

/// Before the machine runs on by this plan, in the innermost frame or after a callback.
void noteNativeRun(Path& path, const Plan& plan);

/// The machine is given this value, such as a callback's result.
void noteValueForMachine(Path& path, const Value& value);

/// The program changes memory that a library may use behind our back.
void noteForeignWrite(Path& path);

} // namespace breakpath::interp
