// What to try when a unit, compiled again, is not what the binary holds.
#pragma once

#include "debugger/proof/attempt.h"

namespace breakpath::debugger {

/// What the binary itself suggests: whether it is position-independent, optimised or hardened.
Choices evidentChoices(const UnitToProve& unit, size_t command);

/// Changes to the attempt's guess, the most promising first.
std::vector<Choices> candidatesAfter(const UnitToProve& unit, const Attempt& attempt);

/// Folders that would supply a missing header, or the one that the debug info names.
std::vector<Choices> headerCandidates(const UnitToProve& unit, const Attempt& attempt);

/// Values for `__FILE__`, `__DATE__` and `__TIME__`, from the strings of the binary.
std::vector<Choices> stringCandidates(const UnitToProve& unit, const Attempt& attempt,
                                      const MacroSurvey& macros);

/// The identifiers in capitals that the compiler's errors call undeclared.
std::vector<std::string> undeclaredMacros(const Attempt& attempt);

} // namespace breakpath::debugger
