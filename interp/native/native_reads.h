// Native code reads too. This tells the trace what it may have read, and folds the same into the
// path's record of the state that lies hidden in libraries.
#pragma once

#include "interp/native/exposure.h"

namespace breakpath::interp {

/// Before the innermost frame's call runs natively. A pure function neither uses nor leaves state.
void noteNativeCall(NativeContext& path, std::span<const Value> arguments, Reach reach,
                    bool isPure);

/// Before the process runs on by this plan, in the innermost frame or after a callback.
void noteNativeRun(NativeContext& path, const Plan& plan);

/// The process is given this value, such as a callback's result.
void noteValueForProcess(NativeContext& path, const Value& value);

} // namespace breakpath::interp
