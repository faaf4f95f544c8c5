// A build may define a macro for which the source has only a default. If that changes no size and
// no statement, debug info has no trace of it.
#pragma once

#include "debugger/sources.h"

namespace breakpath::debugger {

/// Names the first number that the user's files define unless the build has.
void warnOfMacroDefaults(const ir::Program& program, const SourceOptions& options);

} // namespace breakpath::debugger
