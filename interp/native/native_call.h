// Calls that cross between the interpreter and the process, in either direction.
#pragma once

#include "interp/native/native_context.h"

namespace breakpath::interp {

/// The process has just returned from that call, or from a frame that was run natively.
void takeNativeResult(NativeContext& path);
/// After the process has run. Asks for a file as input, if the program has just missed one.
void noteWantedFile(NativeContext& path);

} // namespace breakpath::interp
