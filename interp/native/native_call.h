// Calls that cross between the interpreter and the process, in either direction.
#pragma once

#include "interp/native/native_context.h"

namespace breakpath::interp {

void callNatively(NativeContext& context, const Routine* callee);
/// The process has just returned from that call, or from a frame that was run natively.
void takeNativeResult(NativeContext& context);

void returnToNativeCode(NativeContext& context, const Value& result);

} // namespace breakpath::interp
