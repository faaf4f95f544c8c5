// The memory that pointers lead to, directly or through other pointers.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// The C library follows the pointers that it is given and, with few exceptions, forgets them.
/// Other code may keep them, and may use the program's globals.
enum class Reach : uint8_t {
  Arguments,
  /// The same, but not confined to array members.
  WholeObjects,
  Everything,
};

/// Gives `visitBytes` the address and size of all that can be reached from `roots`, for as long as
/// it says to go on, and `visitValue` the variadic arguments.
void forEachReachable(ExecutionContext& path, std::vector<Value> roots, Reach reach,
                      const std::function<bool(uint64_t, uint64_t)>& visitBytes,
                      const std::function<void(const Value&)>& visitValue);

} // namespace breakpath::interp
