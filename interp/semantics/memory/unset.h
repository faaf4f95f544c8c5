// The check `uninitialized-read`.
//
// A load of a byte that nothing has set is reported, unless its value is only stored elsewhere:
// then the copy is unset too. Memory marks the bytes. One that only some inputs have set, as after
// a short `read`, holds a formula, and `unsetWhen` says for which inputs that is unset.
#pragma once

#include "interp/semantics/memory/region.h"

namespace breakpath::interp {

/// The inputs for which any of these bytes is unset.
Term isUnset(ExecutionContext& path, uint64_t address, unsigned size);

/// Before the current node, if that is a load. True if it copies an unset value.
bool checkLoadIsSet(ExecutionContext& path, const Frame& frame);
/// `source` names the object in the message.
void reportUnset(ExecutionContext& path, Term happens, ObjectId source);

/// What is left at `address` when `value` goes there only for the inputs that meet `when`, and some
/// bytes were unset before. `mixed` is the choice between it and those.
Value partlySet(ExecutionContext& path, uint64_t address, Term when, Term value, Term mixed);

/// Nobody sees what native code writes, so all that it can reach counts as set from now on.
void assumeSetNatively(ExecutionContext& path);

} // namespace breakpath::interp
