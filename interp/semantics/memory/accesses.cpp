#include "interp/semantics/memory/accesses.h"

#include "interp/semantics/memory/bulk.h"
#include "interp/semantics/memory/input_size.h"
#include "interp/semantics/memory/launch_strings.h"
#include "interp/semantics/memory/shifting.h"
#include "interp/semantics/memory/unset.h"

#include <algorithm>

namespace breakpath::interp {
namespace {

/// Where no byte is touched, even a null pointer does no harm.
bool isEmpty(ExecutionContext& path, const Value& length,
             std::initializer_list<const Value*> pointers) {
  path.relyOn(length);
  if (!length.expr) return length.bits == 0;
  const auto isDoubtful = [&](const Value* pointer) {
    const ObjectId object = withObject(path, *pointer).object;
    return object.kind() == ObjectId::Null || !extentOf(path, object).isUsable();
  };
  return std::ranges::any_of(pointers, isDoubtful) && path.branch(path.term(length.expr) == 0);
}

void checkTerminator(ExecutionContext& path, const Value& pointer, const Value& value,
                     ir::Type type) {
  const Expr terminator = path.subObjects()[pointer.subObject].terminator;
  if (!terminator) return;
  path.check({BugKind::Precondition,
              path.term(pointer, 64) == path.term(terminator) && path.term(value, type.bits) != 0,
              [&](ExecutionContext&, Finding& finding) {
                finding.message = "the terminator of a `std::string` is overwritten";
                return Touch{pointer, 1};
              }});
}

bool holdsPointers(ExecutionContext& path, const Region& region, Term length) {
  constexpr size_t fewPointers = 32;
  if (!region.pointer().object) return false;
  const Extent extent = extentOf(path, region.pointer().object);
  const auto start = region.address();
  std::vector<Shadow> pointers = start ? path.state.memory.shadows(*start, region.room())
                                       : path.state.memory.shadows(extent.address, extent.capacity);
  std::erase_if(pointers, [](const Shadow& each) { return !each.value.object; });
  if (start || pointers.empty() || pointers.size() > fewPointers || path.followsInput())
    return !pointers.empty();
  // A short string lies in one object with the pointers to it.
  const Term offset = path.term(region.pointer(), 64);
  Term touches = path.boolean(false);
  for (const Shadow& each : pointers) {
    const uint64_t at = each.address - extent.address;
    touches = touches || (offset < at + each.size && offset + length > at);
  }
  return path.isPossible(touches);
}

} // namespace

Value load(ExecutionContext& path, const Value& pointer, ir::Type type) {
  Region source(path, pointer, Access::Read);
  source.check({sizeOf(type)});
  if (type.kind == ir::Type::Pointer && source.pointer().object.kind() == ObjectId::Block)
    noteWalkOfVariables(path, source.pointer().object);
  Value value = source.load(0, sizeOf(type));
  if (value.isUnset && source.address()) settleUnset(path, *source.address(), sizeOf(type), value);
  return asType(path, value, type);
}

void store(ExecutionContext& path, const Value& pointer, ir::Type type, const Value& value,
           Prediction prediction) {
  Region target(path, pointer, Access::Write);
  target.check({sizeOf(type)});
  if (target.pointer().subObject) checkTerminator(path, target.pointer(), value, type);
  noteFilling(path, target, sizeOf(type));
  target.store(0, sizeOf(type), value, prediction);
}

Value loadBits(ExecutionContext& path, const Value& pointer, const ir::Node& node) {
  Region source(path, pointer, Access::Read);
  source.check({node.bytesOfField()});
  const Value unit = asType(path, source.load(0, node.bytesOfField()), node.type);
  Value field = Value::of(path.term(unit, node.bytesOfField() * 8)
                              .extract(node.firstBit, node.bitCount)
                              .resize(node.type.bits, node.type.isSigned)
                              .expr());
  field.indeterminate = unit.indeterminate;
  field.isUnset = unit.isUnset && !unit.expr;
  return field;
}

void storeBits(ExecutionContext& path, const Value& pointer, const ir::Node& node,
               const Value& value) {
  const unsigned size = node.bytesOfField();
  Region target(path, pointer, Access::Write);
  target.check({size});
  // The neighbouring bits of a new struct are nobody's concern, and not worth a look at the
  // process.
  Prediction prediction = Prediction::Exact;
  for (unsigned i = 0; target.address() && i < size; ++i) {
    Memory& memory = path.state.memory;
    if (memory.isUncertain(*target.address() + i)) prediction = Prediction::Loose;
    if (Value byte; path.load(*target.address() + i, 1, byte) == Memory::Load::Undefined)
      path.repeatably([&] { memory.store(*target.address() + i, 1, {}, Prediction::Loose); });
  }
  const Term old = path.term(asType(path, target.load(0, size), node.type), size * 8);
  const unsigned end = node.firstBit + node.bitCount;
  Term unit = path.term(value, node.type.bits).resize(node.bitCount);
  if (node.firstBit > 0) unit = unit.above(old.extract(0, node.firstBit));
  if (end < size * 8) unit = old.extract(end, size * 8 - end).above(unit);
  target.store(0, size, Value::of(unit.expr()), prediction);
}

/// A length that can be greater is concretized.
constexpr uint64_t longestFormula = 1 << 16;

uint64_t longestOf(ExecutionContext& path, Term length, uint64_t room) {
  constexpr uint64_t few = 256;
  uint64_t longest = std::min(length.greatest(), room);
  if (longest > few)
    longest = std::min<Bits>(longest, path.rangeOf(length, longestFormula).greatest);
  if (longest > few && !path.isPossibleOrDefer(length > few)) return few;
  return longest <= longestFormula || length.constant()
             ? longest
             : path.concretize(length, "a very large length");
}

/// A length that was concretized becomes a constant, so that no byte needs a formula.
static Term settledLength(ExecutionContext& path, Term length, uint64_t room) {
  constexpr uint64_t bytesPerNode = 16;
  if (path.followsInput()) {
    path.state.work += path.evaluate(length) / bytesPerNode;
    return length.like(path.evaluate(length));
  }
  if (length.constant() || std::min(length.greatest(), room) <= longestFormula) return length;
  const uint64_t longest = longestOf(path, length, room);
  const bool isSettled = longest == path.evaluate(length) && !path.isPossible(length != longest);
  return isSettled ? length.like(longest) : length;
}

void copyBytes(ExecutionContext& path, const Value& to, const Value& from, const Value& length,
               Prediction prediction) {
  if (isEmpty(path, length, {&to, &from})) return;
  Region target(path, to, Access::Write);
  Region source(path, from, Access::Read);
  target.check(length);
  source.check(length);
  if (!length.expr) noteFilling(path, target, length.bits);
  if (length.expr && source.room() > target.room())
    noteUnboundedWrite(path, target, path.term(length, 64));
  Term count = settledLength(path, path.term(length, 64), std::min(source.room(), target.room()));
  if ((length.expr || !source.address() || !target.address()) &&
      (holdsPointers(path, source, count) || holdsPointers(path, target, count))) {
    // A pointer cannot be in memory for only some inputs.
    source.settleOffset();
    target.settleOffset();
    count = count.like(path.splitOn(count, 512, "the length of a copy of pointers"));
  }
  if (count.constant() && source.address() && target.address())
    return copyMemory(path, *target.address(), *source.address(), *count.constant(), prediction);
  const uint64_t longest = longestOf(path, count, std::min(source.room(), target.room()));
  const std::vector<Term> bytes = bytesFrom(path, source, count, longest);
  for (uint64_t i = 0; i < longest; ++i) target.storeIf(count > i, i, bytes[i]);
}

void fillBytes(ExecutionContext& path, const Value& to, const Value& byte, const Value& length,
               Prediction prediction) {
  if (isEmpty(path, length, {&to})) return;
  Region target(path, to, Access::Write);
  target.check(length);
  const Term count = settledLength(path, path.term(length, 64), target.room());
  if (count.constant() && !byte.expr && target.address())
    return fillMemory(path, *target.address(), byte.bits, *count.constant(), prediction);
  const uint64_t longest = longestOf(path, count, target.room());
  for (uint64_t i = 0; i < longest; ++i) target.storeIf(count > i, i, path.term(byte, 8));
}

} // namespace breakpath::interp
