// Runs Clang's parser over one unit. Safe on several threads at once.
#pragma once

#include "frontend/lowering/link.h"
#include "frontend/parse.h"

namespace breakpath::frontend {

/// Throws UserError, with Clang's first errors, if the unit does not parse.
LoweredUnit compile(const SourceUnit& unit, const ParseMonitor& monitor);

/// Those of the functions in taint/substitutes that are wanted, with what they need.
LoweredUnit compileSubstitutes(const Names& wanted);

} // namespace breakpath::frontend
