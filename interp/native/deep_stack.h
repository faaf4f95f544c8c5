// What a deep stack needs beyond a shallow one: the interpreter's own stack never overflows, and a
// breakpoint on a recursive call's return is hit by every deeper frame too.
#pragma once

#include "interp/native/native_context.h"

namespace breakpath::interp {

/// Takes the process as deep as the path is, and ends the path if that overflows the stack.
void endIfStackOverflows(NativeContext& path);

/// The process has been synchronized, and is to run the innermost frame by this plan.
/// If that frame is part of a recursion that holds no input, ends all but the outermost frame of
/// it, and leaves that one waiting for the whole recursion. False if nothing was changed.
bool runRecursionNatively(NativeContext& path, const Plan& plan, const std::vector<bool>& active);

} // namespace breakpath::interp
