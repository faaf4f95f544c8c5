#include "merge/remainder/start.h"

#include "interp/semantics/memory/region.h"
#include "interp/semantics/memory/unset.h"

namespace breakpath::merge::remainder {

using interp::Memory;
using interp::Term;
using solver::Expr;

namespace {

/// Formulas over more bytes than this are not worth building.
constexpr uint64_t mostBytes = 4096;

Term isLess(Term left, Term right) { return left.apply(solver::Op::SLess, right); }

} // namespace

uint64_t Start::addressOf(Cell cell) const {
  return extentOf(path, cell.object).address + cell.offset;
}

void Start::noteRefuted(Expr condition, std::vector<Expr> core) {
  if (!path.trace) return;
  path.trace->add({.kind = interp::TraceEvent::Refuted,
                   .depth = static_cast<uint32_t>(path.state.frames.size() - 1),
                   .node = &path.frame().node()},
                  {condition, std::move(core)});
}

bool Start::isImpossible(Term condition) {
  constexpr uint32_t effort = 300;
  if (condition.isFalse() || path.evaluate(condition)) return condition.isFalse();
  const auto [known, isNew] = isImpossible_.try_emplace(condition.expr());
  if (!isNew) return known->second;
  solver::Answer answer =
      path.solver().check(path.state.condition, condition.expr(), path.state.model, effort);
  auto* unsat = std::get_if<solver::Unsat>(&answer);
  if (unsat) noteRefuted(condition.expr(), std::move(unsat->core));
  return known->second = unsat != nullptr;
}

bool Start::isLength(Expr number) const {
  // What `strlen` gives rests on the last bytes of the input, and what `fread` gives on none.
  const interp::Inputs::Influence influence = path.inputs().influenceOn(number);
  return influence.last || (influence.any && !influence.first);
}

Interval Start::rangeOf(Expr expr, ir::Type type) {
  const auto [start, span] = expr.node().values;
  Interval range = Interval{Number(start), Number(start + span)}.as(type);
  // A length that only the default size of input keeps small must not hide an overflow, for which
  // that size would grow.
  if (range.greatest > 1 && range.greatest <= path.options().input.defaultSize + 1 &&
      isLength(expr))
    range.greatest = std::min(Interval::whole(type).greatest, Value::smallCount / 2);
  if (!conditions_) conditions_ = path.state.condition.conditions();
  for (const Expr condition : *conditions_) {
    const bool holds = condition.op() != solver::Op::Not;
    const Expr test = holds ? condition : condition.operand(0);
    const bool isEquality = test.op() == solver::Op::Equal;
    if (!isEquality && test.op() != (type.isSigned ? solver::Op::SLess : solver::Op::ULess))
      continue;
    const bool isLeft = test.operand(0) == expr;
    const Expr other = test.operand(isLeft ? 1 : 0);
    if (test.operand(isLeft ? 0 : 1) != expr || !other.isConstant()) continue;
    Interval limit = Interval::of(Number(other.value())).as(type);
    Interval narrowed = range;
    if (!interp::assume(isEquality ? ir::Op::Equal : ir::Op::Less, holds, isLeft ? narrowed : limit,
                        isLeft ? limit : narrowed) ||
        narrowed == range)
      continue;
    range = narrowed;
    noteRefuted((!path.term(condition)).expr(), {condition});
  }
  return range;
}

Value Start::abstract(const interp::Value& value, ir::Type type) {
  constexpr ir::Type offsetType{ir::Type::Integer, 64, true};
  const bool mayBeUnset = value.isUnset && !isImpossible(path.isUnset(value));
  const Value unknown{.range = Interval::whole(type), .mayBeUnset = mayBeUnset};
  if (value.indeterminate || type.kind == ir::Type::Float || type.bits > 64 ||
      (value.expr && value.expr.width() != type.bits))
    return unknown;
  if (type.kind != ir::Type::Pointer) {
    if (value.object) return unknown;
    Value number{.range =
                     value.expr ? rangeOf(value.expr, type) : Interval::of(value.bits).as(type),
                 .mayBeUnset = mayBeUnset};
    if (!number.range.isConstant() && type.kind == ir::Type::Integer && value.expr)
      number.limit = {.number = value.expr, .isSigned = type.isSigned, .isExact = true};
    return number;
  }
  const interp::Value pointer = withObject(path, value);
  const ObjectId object = pointer.object;
  if (!object || object.kind() == ObjectId::Null)
    return pointer.expr ? unknown
                        : Value{.range = Interval::of(pointer.bits), .mayBeUnset = mayBeUnset};
  if (object.kind() == ObjectId::Arguments || object.kind() == ObjectId::Function) return unknown;
  const interp::Extent extent = extentOf(path, object);
  if (!extent.isUsable()) return unknown;
  Interval::Target target{object.inLifetime(0), 0, path.term(extent.size, 64).least()};
  if (pointer.subObject) {
    const interp::SubObject& member = path.subObjects()[pointer.subObject];
    if (member.begin.expr || member.length || member.terminator || extent.size.expr ||
        member.begin.bits > extent.size.bits)
      return unknown;
    target.begin = member.begin.bits;
    target.end = std::min<Number>(target.end, target.begin + member.size);
  }
  Interval range =
      pointer.expr ? rangeOf(pointer.expr, offsetType) : Interval::of(pointer.bits).as(offsetType);
  range.target = target;
  Value result{.range = range, .mayBeUnset = mayBeUnset, .atStart = pointer.expr};
  if (!range.isConstant())
    result.limit = {.number = pointer.expr, .isSigned = true, .isExact = true};
  return result;
}

Value Start::load(Cell cell, ir::Type type) {
  const std::tuple key{cell, type.kind, type.bits, type.isSigned};
  if (const auto known = loaded_.find(key); known != loaded_.end()) return known->second;
  interp::Value value;
  const unsigned size = interp::sizeOf(type);
  const Memory::Load outcome = path.load(addressOf(cell), size, value);
  require(outcome != Memory::Load::Unmapped);
  value.isUnset = false;
  Value result = outcome == Memory::Load::Done ? abstract(value, type) : Value::any(type);
  result.mayBeUnset = outcome == Memory::Load::Undefined || mayBeUnset(cell, size);
  return loaded_[key] = result;
}

bool Start::holdsPointer(Cell cell) {
  interp::Value value;
  return path.load(addressOf(cell), sizeof(void*), value) == Memory::Load::Done &&
         withObject(path, value).object && (value.object || value.bits != 0);
}

bool Start::mayBeUnset(Cell cell, int64_t size) {
  constexpr int64_t largest = 1 << 20;
  if (size > largest) return true;
  const auto [known, isNew] = mayBeUnset_.try_emplace({cell, size});
  if (!isNew) return known->second;
  const uint64_t address = addressOf(cell);
  // One question for each, as the path mostly has the very condition under which a byte was set.
  for (const auto& [begin, end] : path.state.memory.unsetWithin(address, size))
    for (uint64_t at = begin; at < end; ++at)
      if (!isImpossible(interp::isUnset(path, at, 1))) return known->second = true;
  if (path.trace) path.trace->addBytes(interp::TraceEvent::Read, address, size);
  return false;
}

Term Start::greatestOf(const Limit& limit) const {
  constexpr unsigned width = 96;
  const Term scaled = path.term(limit.number).resize(width, limit.isSigned) * limit.scale;
  return scaled - scaled.like(limit.slack);
}

bool Start::isAtMost(const Limit& limit, Number greatest) {
  const Term value = greatestOf(limit);
  return isImpossible(isLess(value.like(greatest), value));
}

bool Start::isAtLeast(const Limit& limit, Number least) {
  const Term value = greatestOf(limit);
  return limit.isExact && isImpossible(isLess(value, value.like(least)));
}

bool Start::endsWithin(const Limit& limit, int64_t size, Term room) {
  const Term end = greatestOf(limit) + size;
  return isImpossible(isLess(room.resize(end.width()), end));
}

bool Start::isSetUpTo(ObjectId object, const Limit& limit, int64_t size) {
  const interp::Extent extent = extentOf(path, object);
  if (extent.capacity > mostBytes) return false;
  const Term end = greatestOf(limit) + size;
  Term any = path.boolean(false);
  for (uint64_t at = 0; at < extent.capacity; ++at)
    any = any || (interp::isUnset(path, extent.address + at, 1) && isLess(end.like(at), end));
  return isImpossible(any);
}

bool Start::hasTerminator(ObjectId object, const Value& pointer) {
  if (!pointer.atStart && !pointer.range.isConstant()) return false;
  return hasTerminatorFrom(object, pointer.atStart ? path.term(pointer.atStart)
                                                   : path.constant(pointer.range.least, 64));
}

bool Start::hasTerminator(ObjectId object, const Limit& limit, int slack) {
  const Term from = greatestOf(limit) + slack;
  return hasTerminatorFrom(object, from.isNegative().choose(from.like(0), from));
}

bool Start::hasTerminatorFrom(ObjectId object, Term from) {
  const auto [known, isNew] = hasTerminator_.try_emplace({object, from.expr().id()});
  if (!isNew) return known->second;
  const interp::Extent extent = extentOf(path, object);
  Term isFound = path.boolean(false);
  Term isSet = path.boolean(true);
  const uint64_t end = std::min(path.term(extent.size, 64).least(), mostBytes);
  for (uint64_t at = 0; at < end && !isFound.isTrue() && !isSet.isFalse(); ++at) {
    interp::Value byte;
    if (path.load(extent.address + at, 1, byte) != Memory::Load::Done) break;
    isSet = isSet && !interp::isUnset(path, extent.address + at, 1);
    isFound = isFound || (isSet && from <= at && path.term(byte, 8) == 0);
  }
  return known->second = isImpossible(!isFound);
}

Start::Storage Start::storageOf(Cell container, bool isString) {
  interp::Value first, second;
  require(path.load(addressOf(container), 8, first) == Memory::Load::Done &&
          path.load(addressOf(container) + 8, 8, second) == Memory::Load::Done);
  if (isString) return {withObject(path, first), path.term(second, 64)};
  first = withObject(path, first);
  second = withObject(path, second, true);
  require(first.object == second.object);
  return {first, path.term(second, 64) - path.term(first, 64)};
}

Term Start::lengthOf(Cell container, bool isString) { return storageOf(container, isString).bytes; }

bool Start::hasUnsetElements(Cell container, ContainerType type) {
  const auto [known, isNew] = hasUnsetElements_.try_emplace(container);
  if (!isNew) return known->second;
  const auto [first, bytes] = storageOf(container, type.kind == ContainerType::String);
  if (bytes.constant() == 0) return false;
  require(first.object && !first.expr);
  const interp::Extent extent = extentOf(path, first.object);
  uint64_t most =
      std::min(bytes.greatest(), extent.capacity - std::min(first.bits, extent.capacity));
  if (constexpr uint64_t usual = 256; most > usual && isImpossible(bytes > usual)) most = usual;
  require(most <= mostBytes);
  if (type.holdsStrings()) {
    require(bytes.constant().has_value());
    for (uint64_t at = 0; at < most && !known->second; at += type.elementSize)
      known->second =
          hasUnsetElements({first.object.inLifetime(0), static_cast<int64_t>(first.bits + at)}, {});
    return known->second;
  }
  Term any = path.boolean(false);
  for (uint64_t at = 0; at < most; ++at)
    any = any || (bytes > at && interp::isUnset(path, extent.address + first.bits + at, 1));
  return known->second = !isImpossible(any);
}

} // namespace breakpath::merge::remainder
