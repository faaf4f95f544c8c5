// The allocator, for the models of functions that allocate.
#pragma once

#include "interp/models/library.h"

namespace breakpath::interp {

// Each may fork before it changes anything.

/// As `malloc`.
Value allocateBlock(LibraryCall& call, Term size, uint64_t alignment = 16);
/// As `realloc`. Nothing, with nothing changed, for a block that the library allocated.
std::optional<Value> reallocateBlock(LibraryCall& call, const Value& pointer, Term size);

} // namespace breakpath::interp
