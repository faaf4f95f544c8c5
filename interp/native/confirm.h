// Seeing a bug happen in the real process before it is shown to anyone.
//
// The process starts from before it took any input, with nothing patched, and runs to the very
// visit of the faulty statement.
#pragma once

#include "interp/native/native_context.h"

namespace breakpath::interp {

bool confirm(NativeContext& witness, BugKind kind, const std::optional<Touch>& touch);

} // namespace breakpath::interp
