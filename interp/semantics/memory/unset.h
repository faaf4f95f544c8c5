// The bug `uninitialized-read`.
//
// Memory marks the bytes that nothing has set, and what is computed from them carries the mark
// until it decides something: see ExecutionContext::relyOn. `--check` reports the load itself,
// unless its value is only stored elsewhere. A byte that only some inputs have set, as after a
// short `read`, holds a formula, and `unsetWhen` says for which inputs that is unset.
#pragma once

#include "interp/semantics/memory/region.h"

namespace breakpath::interp {

/// The inputs for which any of these bytes is unset.
Term isUnset(ExecutionContext& path, uint64_t address, unsigned size);

/// After the current node has loaded a value with the mark from `address`. Takes the mark off the
/// value and the bytes if this path has no input that leaves them unset.
void settleUnset(ExecutionContext& path, uint64_t address, unsigned size, Value& loaded);
/// The inputs for which a load at an offset that depends on input finds unset bytes.
Term isUnsetBehind(ExecutionContext& path, const Value& pointer, unsigned size);

/// The inputs for which the current node, if it is a call from numbers to a number, gets an unset
/// one. A library's result is then unset too, as that of an operator is.
Term unsetNumbers(ExecutionContext& path);

/// Before the current node, if that is a load. True if it copies an unset value.
bool checkLoadIsSet(ExecutionContext& path, const Frame& frame);
/// `source` names the object in the message.
void reportUnset(ExecutionContext& path, Term happens, ObjectId source);

/// What is left at `address` when `value` goes there only for the inputs that meet `when`, and some
/// bytes were unset before. `mixed` is the choice between it and those.
Value partlySet(ExecutionContext& path, uint64_t address, Term when, Term value, Term mixed);

/// Nobody sees what native code writes, so all that it can reach counts as set from now on.
/// Gives the start and end of each run of unset bytes that the arguments of a call lead to.
std::vector<std::pair<uint64_t, uint64_t>>
assumeSetNatively(ExecutionContext& path, std::span<const ir::StatementId> alsoRuns);

} // namespace breakpath::interp
