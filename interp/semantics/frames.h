// Making and ending frames, and the stack blocks that they own.
#pragma once

#include "interp/path.h"

namespace breakpath::interp {

/// A provisional frame at the function's first node, with nothing initialised.
Frame& pushFrame(Path& path, const Routine& routine);
void popFrame(Path& path);

/// For an Allocate node.
Value allocateOnStack(Path& path, const Value& size);
/// Notes which local points to each new block, now that the frame is at a statement with an anchor.
void findHolders(Path& path);
/// Forgets variable-length arrays whose scope has ended, as their space may be in other use.
void dropEndedArrays(Path& path);

} // namespace breakpath::interp
