// What the C library asks of a buffer, beyond that the bytes which it touches lie within it.
#pragma once

#include "interp/semantics/control/library_call.h"

namespace breakpath::interp {

/// The limit promises room. It is a bug that the room is not there, even if this call needs less.
void checkLimit(LibraryCall& call, const Value& pointer, Term limit, unsigned unit);
/// For a function that may use what `setvbuf` or `putenv` was given. If that is dead, the run is
/// incomplete.
void checkKeptBuffers(LibraryCall& call);
/// Reports the inputs for which the bytes that are written and those that are read overlap. Those
/// that leave their objects have another bug.
void checkDisjoint(LibraryCall& call, const Value& to, Term written, const Value& from, Term read);

} // namespace breakpath::interp
