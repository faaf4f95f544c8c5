// Calls that cross between the interpreter and the process, in either direction.
#pragma once

#include "interp/native/native_context.h"

namespace breakpath::interp {

/// The process has just returned from that call, or from a frame that was run natively.
void takeNativeResult(NativeContext& path);

} // namespace breakpath::interp
