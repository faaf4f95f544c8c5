// Throwing and catching. The interpreter unwinds its own frames, and the process does the same when
// it is synchronized.
//
// As in libstdc++, a handler is looked for before any destructor runs, so an exception that nothing
// catches is an `abort` at the place of the throw.
#pragma once

#include "interp/models/library.h"

namespace breakpath::interp {

/// Reports the abort, or leaves the statement to the process if native code lies on the way.
void expectHandler(ExecutionContext& path, uint64_t type, const Value& object);

/// Room for the thrown object, behind the header that the runtime keeps.
Value allocateException(LibraryCall& call, uint64_t size);

/// Ends frames until one has something to do. The model's result is then ignored.
void throwException(ExecutionContext& path, const Value& object, uint64_t type,
                    const Value& destructor);

/// For a class of the standard library that has no message, by its mangled name.
std::optional<Value> throwStandard(LibraryCall& call, std::string_view name);

/// When the process may have dealt with any of them. It then finishes their handlers too.
void forgetExceptions(ExecutionContext& path);

} // namespace breakpath::interp
