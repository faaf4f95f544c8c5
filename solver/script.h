// Answers SMT-LIB 2 scripts over bit-vectors and arrays through the solver's stack, so that other
// tools share its stores.
#pragma once

#include "solver/solver.h"

#include <iosfwd>

namespace breakpath::solver {

/// Runs each command as soon as it is read, and flushes its response. The first command that is
/// malformed or unsupported throws a UserError that begins with "NAME:LINE: ".
SolverStatistics runScript(std::istream& script, const std::string& name, std::ostream& responses,
                           const SolverOptions& options, const Cancellation& cancellation);

} // namespace breakpath::solver
