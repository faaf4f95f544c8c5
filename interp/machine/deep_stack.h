// What a deep stack needs beyond a shallow one: the interpreter's own stack never overflows, and a
// breakpoint on a recursive call's return is hit by every deeper frame too.
#pragma once

#include "interp/machine/breakpoints.h"
#include "interp/path.h"

namespace breakpath::interp {

/// Before the innermost frame ends. If the stack is large and larger than it ever was, the process
/// goes there too, and the path ends if it overflows on the way.
void checkStackFits(Path& path);

/// The process has caught up, and the machine is to run the innermost frame by this plan. If that
/// frame is part of a recursion that holds no input, ends all but the outermost frame of it, and
/// leaves that one waiting for the whole recursion. False if nothing was changed.
bool leaveRecursionToMachine(Path& path, const Plan& plan, const std::vector<bool>& active);

} // namespace breakpath::interp
