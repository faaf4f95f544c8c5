// What a library function that runs natively needs of its pointers: they are alive, their strings
// end, and their sizes fit.
//
//   getcwd(folder, PATH_MAX)      contract "t#1": text of at most argument 1 bytes is written
//
// See table.cpp for the notation.
#pragma once

#include "interp/semantics/control/library_call.h"

#include <functional>

namespace breakpath::interp {

/// Runs the call for a trial with `mark` in one byte, and says whether that was overwritten.
/// Nothing if it cannot be tried.
using Trial = std::function<std::optional<bool>(const Value& byte, uint8_t mark)>;

/// Reports what breaks the contract. A pointer into the program's memory that no contract speaks of
/// makes the run incomplete.
void checkContract(LibraryCall& call, const Trial& overwrites);
bool hasContract(std::string_view symbol);

} // namespace breakpath::interp
