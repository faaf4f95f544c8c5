// What `catch` and `dynamic_cast` need to know of types, read from the `type_info` objects of the
// process as the Itanium C++ ABI lays them out. A type is the address of such an object.
#pragma once

#include "interp/semantics/context/execution_context.h"

#include <optional>
#include <string>

namespace breakpath::interp {

/// The address that `pointer` holds, concretized if input decides it.
uint64_t plainAddress(ExecutionContext& path, const Value& pointer);

/// As a program spells it.
std::string typeName(ExecutionContext& path, uint64_t type);

/// What a handler for `wanted` gets of an exception, if it takes it: the address of the right part
/// of `object`, or the converted pointer if a pointer was thrown.
std::optional<Value> catchAs(ExecutionContext& path, uint64_t wanted, uint64_t thrown,
                             const Value& object);

/// Null if the cast fails.
Value dynamicCast(ExecutionContext& path, const Value& object, uint64_t from, uint64_t to);

} // namespace breakpath::interp
