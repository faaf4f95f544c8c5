// A loop provably never ends if the whole state, input included, is the same at two of its turns.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// After each turn of the frame's innermost loop. It looks at a few turns after each power of two,
/// which finds every short cycle and costs next to nothing.
void checkLoopEnds(ExecutionContext& path, Frame::Loop& loop);

} // namespace breakpath::interp
