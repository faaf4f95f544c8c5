// From the closest attempt at a unit to a proof, or to what stands against one.
#pragma once

#include "debugger/proof/proof.h"

namespace breakpath::debugger {

/// The first of the unit's files that does not have the checksum which the debug info records.
const DebugFile* changedFileOf(const UnitToProve& unit);

/// Whether its code was made as the module was linked, so that no object file can show it.
bool isOptimisedAtLinkTime(const UnitToProve& unit);

/// `wasStopped` if the time ran out before the search did.
Proof judge(const UnitToProve& unit, const Attempt& closest, bool wasStopped);

} // namespace breakpath::debugger
