// Finding the object of a pointer that has lost it on its way through an integer or `realloc`.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// For an address that depends on input and is not null. Forks if input chooses among objects. The
/// result has no object if the address has nothing to do with any.
Value attributeAddress(ExecutionContext& path, const Value& address);

/// For a constant address in no object. Gives it the local that it is just past, if nothing else
/// can lie there.
Value attributeStrayAddress(ExecutionContext& path, const Value& address);

/// After `realloc`, programs move their pointers by the distance between the two blocks. Gives such
/// a pointer the new block, and leaves any other pointer to a freed block as it is.
Value followReallocation(ExecutionContext& path, const Value& pointer);

} // namespace breakpath::interp
