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

/// After `realloc` or a copy, programs move their pointers by the distance between the two blocks.
/// Gives such a pointer the new block, and leaves any other as it is.
Value followReallocation(ExecutionContext& path, const Value& pointer);

/// The address of a pointer that the program uses as a number. Its object is then *exposed*: only
/// from those can the program compute an address.
Value expose(ExecutionContext& path, const Value& pointer);
/// For a number that becomes a pointer. One that lies in a variable which is not exposed, next to
/// one that is, has left that one.
Value attributeNumber(ExecutionContext& path, const Value& address);

} // namespace breakpath::interp
