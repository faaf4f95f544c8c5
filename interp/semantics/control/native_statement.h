// What can be checked of a statement whose rest is left to the process.
//
//   spectrum[i] = i + 2.0 * I;
//
// The interpreter cannot do the sum, but where the result goes does not depend on it.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// The innermost frame is at a Native node, or at a call whose contract was checked. Checks the
/// accesses of the nodes after it, and says whether that was all of them. It changes nothing.
bool checkRestOfStatement(ExecutionContext& path);

} // namespace breakpath::interp
