#include "interp/semantics/values/pointers.h"

#include "interp/semantics/values/arithmetic.h"
#include "interp/semantics/values/objects.h"
#include "interp/semantics/values/provenance.h"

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
bool areSurelyDistinct(ExecutionContext& path, const Value& left, const Value& right) {
  const auto isInside = [&](const Value& pointer) {
    if (!pointsIntoObject(pointer) || pointer.expr) return false;
    const Extent extent = extentOf(path, pointer.object);
    return !extent.size.expr && pointer.bits < extent.size.bits && extent.isAlive &&
           (pointer.object.lifetime() == 0 || extent.isUsable());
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
  if (areLiterals) return false;
  return isInside(left) && isInside(right);
}

/// `container_of` and its kin go from an array member back to the struct around it.
bool isStructAroundSubObject(ExecutionContext& path, const Value& pointer, uint64_t leastSize) {
  if (!pointer.subObject) return false;
  const SubObject& subObject = path.subObjects()[pointer.subObject];
  if (subObject.size == 0 || subObject.terminator) return false;
  const auto into = (path.term(pointer, 64) - path.term(subObject.begin, 64)).constant();
  return into && (static_cast<int64_t>(*into) < 0 || (*into == 0 && leastSize > subObject.size));
}

/// It may fork.
bool liesWithinSubObject(ExecutionContext& path, const Value& pointer, uint64_t size) {
  const SubObject subObject = path.subObjects()[pointer.subObject];
  if (size > subObject.size) return false;
  if (!pointer.expr && !subObject.begin.expr)
    return pointer.bits - subObject.begin.bits <= subObject.size - size;
  return path.branch(path.term(pointer, 64) - path.term(subObject.begin, 64) <=
                     subObject.size - size);
}

} // namespace

Value advance(ExecutionContext& path, const Value& pointer, const Value& count, int64_t scale) {
  Value result = pointer;
  if (!pointer.object)
    result = withObject(path, pointer, static_cast<int64_t>(path.evaluate(count) * scale) < 0);
  result.indeterminate |= count.indeterminate;
  if (result.expr || count.expr)
    result = result.at((path.term(result, 64) + path.term(count, 64) * scale).expr());
  else
    result.bits += count.bits * scale;
  if (pointer.isUnset || count.isUnset) [[unlikely]]
    markUnset(path, result, path.isUnset(pointer) || path.isUnset(count));
  return result;
}

Value member(ExecutionContext& path, const Value& pointer, uint64_t offset) {
  Value result = advance(path, pointer, {offset});
  if (isStructAroundSubObject(path, pointer, offset + 1)) result.subObject = 0;
  return result;
}

Value castToRecord(ExecutionContext& path, const Value& pointer, uint64_t size) {
  Value result = pointer;
  if (isStructAroundSubObject(path, pointer, size)) result.subObject = 0;
  return result;
}

Value narrowToMember(ExecutionContext& path, const Value& pointer, uint64_t size,
                     const std::string& name) {
  Value result = withObject(path, pointer);
  // A pointer has only one sub-object. In `s.items[i].name`, the outer stays if `i` has left it.
  if (pointsIntoObject(result) && (!result.subObject || liesWithinSubObject(path, result, size)))
    result.subObject = path.subObjects().add({{result.bits, result.expr}, size, &name});
  return result;
}

Value narrowBy(ExecutionContext& path, const ir::Node& node, const Value& pointer,
               const Value& bytes) {
  const std::string& name = path.frame().function().names[node.name];
  Value result = withObject(path, pointer);
  if (!pointsIntoObject(result)) return result;
  const Extent extent = extentOf(path, result.object);
  // An object that is no whole number of such structs has extra room for the last member.
  if (node.isLoose)
    return !extent.size.expr && extent.size.bits % bytes.bits == 0
               ? narrowToMember(path, result, node.byteCount, name)
               : result;
  if (!bytes.expr) return bytes.bits == 0 ? result : narrowToMember(path, result, bytes.bits, name);
  if (!result.subObject)
    result.subObject =
        path.subObjects().add({{result.bits, result.expr},
                               std::min(path.term(bytes.expr).greatest(), extent.capacity),
                               &name,
                               bytes.expr});
  return result;
}

Value comparePointers(ExecutionContext& path, const ir::Node& node, const Value& left,
                      const Value& right) {
  const auto offsetOf = [](const Value& pointer) {
    return Value{pointer.bits, pointer.expr, {}, 0, pointer.indeterminate, pointer.isUnset};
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

Value pointerDifference(ExecutionContext& path, const Value& left, const Value& right,
                        int64_t scale) {
  const bool arePlain = !left.object && !right.object && !path.frame().function().isLibrary;
  const bool shareObject = arePlain
                               ? withObject(path, left).object == withObject(path, right).object
                               : left.object == right.object;
  const Value from = shareObject ? right : expose(path, right);
  const Value to = shareObject ? left : expose(path, left);
  const Term bytes = path.term(to, 64) - path.term(from, 64);
  const auto size = static_cast<uint64_t>(scale);
  const Term count = std::has_single_bit(size)
                         ? bytes.apply(solver::Op::SShiftRight, bytes.like(std::countr_zero(size)))
                         : bytes.apply(solver::Op::SDivide, bytes.like(size));
  Value result = Value::of(count.expr());
  result.indeterminate = from.indeterminate || to.indeterminate;
  return result;
}

bool isNull(ExecutionContext& path, const Value& pointer) {
  path.relyOn(pointer);
  return !pointsIntoObject(pointer) && path.branch(path.term(pointer, 64) == 0);
}

} // namespace breakpath::interp
