// Many units at once, from a place that depends on input.
#pragma once

#include "interp/semantics/memory/region.h"

namespace breakpath::interp {

/// The `count` units from `start` on. Those past the end are anything. `units` is not empty.
std::vector<Term> unitsFrom(std::span<const Term> units, Term start, uint64_t count);

/// The first `most` bytes of a block whose `length` has been checked. Those past it are anything.
std::vector<Term> bytesFrom(ExecutionContext& path, Region& source, Term length, uint64_t most);

} // namespace breakpath::interp
