// On a version of glibc that the models were not checked against, they check themselves. Most paths
// never run in the process, so nothing else would contradict a model that no longer fits.
//
// After a model's call, the process is synchronized at the next statement. That runs the real
// function on the path's input, and compares all memory. It costs a stop, so it is done only for
// the first calls at each place, and for the cases in which versions are known to differ.
#pragma once

#include "interp/semantics/control/library_call.h"

namespace breakpath::interp {

/// The model has served the call.
void scheduleSelfCheck(const LibraryCall& call);

/// Versions differ for the inputs that meet `differs`. On an unchecked one, those get a path of
/// their own, which is checked. It may fork.
void selfCheckWhere(const LibraryCall& call, Term differs);

/// What to add to the message of a divergence. Empty unless a model awaits its check.
std::string suspectedModel(const ExecutionContext& path);

} // namespace breakpath::interp
