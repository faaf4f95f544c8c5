// Deriving and comparing pointers. None of this touches memory, so none of it can be a bug.
#pragma once

#include "interp/path.h"

namespace breakpath::interp {

/// `pointer + count * scale`, with a 64-bit count.
Value advance(Path& path, const Value& pointer, const Value& count, int64_t scale = 1);
inline Value advance(Path& path, const Value& pointer, Term bytes) {
  return advance(path, pointer, Value::of(bytes.resize(64).expr()));
}
Value member(Path& path, const Value& pointer, uint64_t offset);
/// To a pointer to a struct of `size` bytes.
Value castToRecord(Path& path, const Value& pointer, uint64_t size);
Value narrowToMember(Path& path, const Value& pointer, uint64_t size, const std::string& name);

Value comparePointers(Path& path, const ir::Node& node, const Value& left, const Value& right);
Value pointerDifference(Path& path, const Value& left, const Value& right, int64_t scale);
/// Forks if the pointer is null for only some inputs.
bool isNull(Path& path, const Value& pointer);

} // namespace breakpath::interp
