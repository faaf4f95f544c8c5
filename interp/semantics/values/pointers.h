// Deriving and comparing pointers. None of this touches memory, so none of it can be a bug.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// `pointer + count * scale`, with a 64-bit count.
Value advance(ExecutionContext& path, const Value& pointer, const Value& count, int64_t scale = 1);
inline Value advance(ExecutionContext& path, const Value& pointer, Term bytes) {
  return advance(path, pointer, Value::of(bytes.resize(64).expr()));
}
Value member(ExecutionContext& path, const Value& pointer, uint64_t offset);
/// To a pointer to a struct of `size` bytes.
Value castToRecord(ExecutionContext& path, const Value& pointer, uint64_t size);
Value narrowToMember(ExecutionContext& path, const Value& pointer, uint64_t size,
                     const std::string& name);
/// For a Narrow node with a second operand.
Value narrowBy(ExecutionContext& path, const ir::Node& node, const Value& pointer,
               const Value& bytes);

Value comparePointers(ExecutionContext& path, const ir::Node& node, const Value& left,
                      const Value& right);
Value pointerDifference(ExecutionContext& path, const Value& left, const Value& right,
                        int64_t scale);
/// Forks if the pointer is null for only some inputs.
bool isNull(ExecutionContext& path, const Value& pointer);

} // namespace breakpath::interp
