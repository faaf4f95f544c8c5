#include "interp/semantics/pointers.h"

#include "interp/machine/binding.h"

#include "interp/semantics/arithmetic.h"
#include "interp/semantics/objects.h"

#include <bit>

namespace breakpath::interp {
namespace {

bool isPlainNull(const Value& pointer) {
  return !pointer.object && !pointer.expr && pointer.bits == 0;
}

bool pointsIntoObject(const Value& pointer) {
  return pointer.object && pointer.object.kind() != ObjectId::Null;
}

/// Pointers into different objects differ, unless one has left its object.
bool areSurelyDistinct(Path& path, const Value& left, const Value& right) {
  const auto isInside = [&](const Value& pointer) {
    if (!pointsIntoObject(pointer) || pointer.expr) return false;
    const Extent extent = extentOf(path, pointer.object);
    return !extent.size.expr && pointer.bits < extent.size.bits && extent.isAlive;
  };
  // The library of C++ keeps its pointers within their objects, and compares them often.
  const bool areLiterals =
      left.object.kind() == ObjectId::Literal && right.object.kind() == ObjectId::Literal;
  if (path.frame().function().isLibrary && !areLiterals) {
    const Value first = withObject(path, left);
    const Value second = withObject(path, right);
    // A plain address may have been given the object that begins where its own ends.
    const bool isCertain = (left.object && right.object) || isProvisional(path, first.object) ||
                           isProvisional(path, second.object);
    if (isCertain && first.object != second.object && pointsIntoObject(first) &&
        pointsIntoObject(second))
      return true;
  }
  if (isPlainNull(left)) return pointsIntoObject(right);
  if (isPlainNull(right)) return pointsIntoObject(left);
  // The linker lets one literal share the end of another.
  if (left.object.kind() == ObjectId::Literal && right.object.kind() == ObjectId::Literal)
    return false;
  return isInside(left) && isInside(right);
}

/// `container_of` and its kin go from an array member back to the struct around it.
bool isStructAroundWindow(Path& path, const Value& pointer, uint64_t leastSize) {
  if (!pointer.window) return false;
  const Window& window = path.engine.windows[pointer.window];
  if (window.size == 0) return false;
  const auto into = (path.term(pointer, 64) - path.term(window.begin, 64)).constant();
  return into && (static_cast<int64_t>(*into) < 0 || (*into == 0 && leastSize > window.size));
}

/// It may fork.
bool liesWithinWindow(Path& path, const Value& pointer, uint64_t size) {
  const Window window = path.engine.windows[pointer.window];
  if (size > window.size) return false;
  if (!pointer.expr && !window.begin.expr)
    return pointer.bits - window.begin.bits <= window.size - size;
  return path.decide(path.term(pointer, 64) - path.term(window.begin, 64) <= window.size - size);
}

} // namespace

Value advance(Path& path, const Value& pointer, const Value& count, int64_t scale) {
  Value result = pointer;
  if (!pointer.object)
    result = withObject(path, pointer, static_cast<int64_t>(path.evaluate(count) * scale) < 0);
  result.indeterminate |= count.indeterminate;
  if (result.expr || count.expr)
    return result.at((path.term(result, 64) + path.term(count, 64) * scale).expr());
  result.bits += count.bits * scale;
  return result;
}

Value member(Path& path, const Value& pointer, uint64_t offset) {
  Value result = advance(path, pointer, {offset});
  if (isStructAroundWindow(path, pointer, offset + 1)) result.window = 0;
  return result;
}

Value castToRecord(Path& path, const Value& pointer, uint64_t size) {
  Value result = pointer;
  if (isStructAroundWindow(path, pointer, size)) result.window = 0;
  return result;
}

Value narrowToMember(Path& path, const Value& pointer, uint64_t size, const std::string& name) {
  Value result = withObject(path, pointer);
  // A pointer has only one window. In `s.items[i].name`, the outer stays if `i` has left it.
  if (pointsIntoObject(result) && (!result.window || liesWithinWindow(path, result, size)))
    result.window = path.engine.windows.add({{result.bits, result.expr}, size, &name});
  return result;
}

Value comparePointers(Path& path, const ir::Node& node, const Value& left, const Value& right) {
  const auto offsetOf = [](const Value& pointer) {
    return Value{pointer.bits, pointer.expr, {}, 0, pointer.indeterminate};
  };
  ir::Node onNumbers = node;
  if (left.object == right.object) {
    // An offset is signed: a pointer just before its object is still below the object.
    onNumbers.type.isSigned = pointsIntoObject(left);
    return operate(path, onNumbers, offsetOf(left), offsetOf(right));
  }
  const bool asksEquality = node.op == ir::Op::Equal || node.op == ir::Op::NotEqual;
  if (asksEquality && areSurelyDistinct(path, left, right))
    return {node.op == ir::Op::NotEqual, {}, {}, 0, left.indeterminate || right.indeterminate};
  onNumbers.type.isSigned = false;
  const Value leftAddress = addressOf(path, left);
  return operate(path, onNumbers, leftAddress, addressOf(path, right));
}

Value pointerDifference(Path& path, const Value& left, const Value& right, int64_t scale) {
  const bool shareObject = left.object == right.object;
  const Value from = shareObject ? right : addressOf(path, right);
  const Value to = shareObject ? left : addressOf(path, left);
  const Term bytes = path.term(to, 64) - path.term(from, 64);
  const auto size = static_cast<uint64_t>(scale);
  const Term count = std::has_single_bit(size)
                         ? bytes.apply(solver::Op::SShiftRight, bytes.like(std::countr_zero(size)))
                         : bytes.apply(solver::Op::SDivide, bytes.like(size));
  Value result = Value::of(count.expr());
  result.indeterminate = from.indeterminate || to.indeterminate;
  return result;
}

bool isNull(Path& path, const Value& pointer) {
  path.relyOn(pointer);
  return !pointsIntoObject(pointer) && path.decide(path.term(pointer, 64) == 0);
}

} // namespace breakpath::interp
