// What each node that computes does to an abstract state.
#include "merge/remainder/step.h"

namespace breakpath::merge::remainder {
namespace {

using interp::BugKind;
using ir::Op;

Value withUnsetOf(Value result, const Value& left, const Value& right) {
  result.mayBeUnset = left.mayBeUnset || right.mayBeUnset;
  return result;
}

/// What follows for `lower` from being at least `gap` below `upper`.
void inheritBound(Value& lower, const Value& upper, int gap) {
  for (const auto which : allBounds) {
    const std::optional<Bound>& given = upper.*which;
    std::optional<Bound>& own = lower.*which;
    if (given && (!own || !own->sharesLength(*given) || own->slack < given->slack + gap))
      own = Bound{given->owner, given->kind, given->slack + gap, false, given->bits};
  }
}

/// What differs from the length, and is not past it, is a whole element before it.
void excludeEnd(const Step& step, Value& value, const Value& end) {
  if (!end.bound || !end.bound->isExact) return;
  const bool isWithin = value.bound && value.bound->sharesLength(*end.bound) &&
                        value.bound->slack >= end.bound->slack;
  if (!isWithin && value.range.greatest > end.range.least) return;
  value.range.greatest =
      std::max(value.range.least, std::min(value.range.greatest, end.range.greatest - 1));
  const bool isElement = value.object().kind() == ObjectId::Arguments;
  inheritBound(value, end,
               isElement ? static_cast<int>(step.elementsAt(value).type.elementSize) : 1);
}

/// The same for an end that a variable holds.
void excludeVariable(Value& value, const Value& end) {
  if (!end.origin || end.origin->delta != Interval::of(0) || end.range.target ||
      end.range.least < 0 || end.range.isConstant() || !value.origin)
    return;
  const Bound before{end.origin->cell, Bound::Variable, 1, false, end.origin->type.bits};
  const bool isWithin =
      value.variable && value.variable->sharesLength(before) && value.variable->slack >= 0;
  if (!isWithin && value.range.greatest > end.range.least) return;
  value.range.greatest =
      std::clamp(end.range.greatest - 1, value.range.least, value.range.greatest);
  inheritBound(value, end, 1);
  value.variable = before;
}

/// The same for an end that the path has.
void excludeLimit(const Step& step, Value& value, const Value& end) {
  if (!end.limit || !end.limit->isExact || !value.origin) return;
  Start& start = step.attempt.start;
  const bool isWithin = value.limit && value.limit->sharesNumber(*end.limit) &&
                        value.limit->slack >= end.limit->slack;
  if (!isWithin && !(value.range.isConstant() && start.isAtLeast(*end.limit, value.range.least)))
    return;
  value.inherit(end.limit, 1);
  Number last = end.range.greatest - 1;
  if (value.range.target && last > INT32_MAX && start.isAtMost(*end.limit, INT32_MAX))
    last = INT32_MAX;
  value.range.greatest = std::clamp(last, value.range.least, value.range.greatest);
}

/// False if the comparison cannot have that outcome.
bool assumeOutcome(const Step& step, bool holds, Value& left, Value& right) {
  const ir::Node& node = step.node();
  const bool asksEquality = node.op == Op::Equal || node.op == Op::NotEqual;
  const bool areEqual = holds == (node.op == Op::Equal);
  if (node.type.kind == ir::Type::Pointer && asksEquality && (left.is(0) || right.is(0))) {
    Value& pointer = left.is(0) ? right : left;
    if (pointer.range.target && areEqual)
      return pointer.range = Interval::of(0), std::exchange(pointer.mayBeNull, false);
    if (pointer.range.target) return pointer.mayBeNull = false, true;
    return areEqual ? !pointer.range.isConstant() || pointer.is(0) : !pointer.is(0);
  }
  // One ghost stands for many literals, and one for many functions.
  if (left.mayBeNull || right.mayBeNull || left.object().kind() == ObjectId::Function ||
      !areComparable(node, left.range, right.range))
    return true;
  if (asksEquality && areEqual && right.is(0) && !left.mayBe(0)) return false;
  if (!interp::assume(node.op, holds, left.range, right.range)) return false;
  if (asksEquality && !areEqual) {
    left.isNonZero |= right.is(0) && left.mayBe(0);
    excludeEnd(step, left, right);
    excludeEnd(step, right, left);
    if (node.type.kind == ir::Type::Integer) excludeVariable(left, right);
    excludeLimit(step, left, right);
    excludeLimit(step, right, left);
  } else if (!asksEquality) {
    Value& lower = holds ? left : right;
    const Value& upper = holds ? right : left;
    inheritBound(lower, upper, (node.op == Op::Less) == holds);
    lower.inherit(upper.limit, (node.op == Op::Less) == holds);
  }
  return true;
}

/// Each outcome is a state of its own, so what it teaches still holds where it is acted on.
void compare(Step& step, const Value& a, const Value& b) {
  const auto take = [&](Step& side, bool holds) {
    Value left = a.as(side.node().type);
    Value right = b.as(side.node().type);
    if (!assumeOutcome(side, holds, left, right)) throw Ended{};
    side.state.learn(left);
    side.state.learn(right);
    side.setResult(withUnsetOf(Value::of(holds), a, b));
  };
  Value left = a.as(step.node().type);
  Value right = b.as(step.node().type);
  if (!assumeOutcome(step, false, left, right)) return take(step, true);
  step.also([&](Step& other) { take(other, true); });
  take(step, false);
}

/// If it is just what a cell holds.
std::optional<Origin> cellOf(const Value& value) {
  return value.origin && value.origin->delta == Interval::of(0) ? value.origin : std::nullopt;
}

Value divide(const Step& step, const Value& left, const Value& right) {
  const ir::Node& node = step.node();
  const Interval all = Interval::whole(node.type);
  step.relyOn(right);
  if (right.mayBe(0)) step.mayHave(BugKind::DivisionByZero);
  if (node.type.isSigned && right.mayBe(-1) && left.mayBe(all.least))
    step.mayHave(BugKind::DivisionOverflow);
  if (all == Interval{}) return {};
  Value result{interp::compute(node.op, left.range, right.range).as(node.type)};
  if (node.op == Op::Remainder) {
    result.below = cellOf(right);
    if (right.range.least >= 0) result.inherit(right.limit, 1);
  } else if (right.range.least > 1) {
    if (!left.mayBe(0)) result.below = cellOf(left);
    if (left.range.least >= 0) inheritBound(result, left, 0), result.inherit(left.limit, 0);
    // Half of a length, rounded up, is within it.
    if (result.bound && result.bound->slack == -1) result.bound->slack = 0;
  }
  return result;
}

/// Whether the next node puts the result where `left` is from, as in `i++`.
bool isUpdate(const Step& step, const Value& left) {
  const ir::Node& next = (&step.node())[1];
  const ObjectId object = next.op == Op::StoreLocal ? step.state.frame().objectOf(next.local)
                          : next.op == Op::Store    ? step.operand(next.a).object()
                                                    : ObjectId();
  return cellOf(left) && left.origin->cell.object == object &&
         (next.op == Op::Store ? next.b : next.a) == step.node().result;
}

/// Where a counter that is to end a loop wraps, that is an outcome of its own.
Value add(const Step& step, const Value& left, const Value& right) {
  constexpr Number smallStep = 1 << 16;
  const ir::Node& node = step.node();
  const Interval all = Interval::whole(node.type);
  const Value any = sum(node, left, right);
  const Number by = node.op == Op::Add ? right.range.least : -right.range.least;
  if (any.range != all || any.origin || !right.range.isConstant() || by == 0 || by < -smallStep ||
      by > smallStep || node.type.bits < 32)
    return any;
  Value staying = left;
  Interval wrapping = left.range;
  if (by > 0)
    wrapping.least =
        (staying.range.greatest = std::min(left.range.greatest, all.greatest - by)) + 1;
  else
    wrapping.greatest = (staying.range.least = std::max(left.range.least, all.least - by)) - 1;
  if (staying.range.least > staying.range.greatest || wrapping.least > wrapping.greatest)
    return any;
  Start& start = step.attempt.start;
  if (left.limit && (by > 0 ? start.isAtMost(*left.limit, staying.range.greatest)
                            : start.isAtLeast(*left.limit, staying.range.least)))
    return sum(node, staying, right);
  // As in `int last = text.size() - 1`.
  if (by < 0 && left.bound && left.bound->isExact && wrapping.isConstant()) {
    step.also([&](Step& other) {
      other.setResult(withUnsetOf(sum(node, {wrapping}, right), left, right));
    });
    return step.state.learn(staying), sum(node, staying, right);
  }
  if (!isUpdate(step, left) || !step.state.propose({left.origin->cell, left.origin->type,
                                                    by > 0 ? Measure::Up : Measure::Down}))
    return any;
  // As in `for (i = 1; i <= n; i++)`, where input may choose the greatest `n`.
  if (by > 0 && left.limit && !left.limit->isExact && left.limit->slack >= 0)
    step.attempt.overflow = step.state.frame().function().places[node.place];
  else
    step.also([&](Step& other) {
      other.setResult(withUnsetOf(sum(node, {wrapping}, right), left, right));
    });
  return sum(node, staying, right);
}

Value arithmetic(const Step& step, const Value& a, const Value& b) {
  const ir::Node& node = step.node();
  require(node.op >= Op::Add && node.op <= Op::Complement);
  if (node.type.kind != ir::Type::Integer) return {};
  const Value left = a.as(node.type);
  const Value right = b.as(node.type);
  if (node.op == Op::Divide || node.op == Op::Remainder) return divide(step, left, right);
  if (node.type.bits > 64) return {};
  if (node.op == Op::Add || node.op == Op::Subtract) return add(step, left, right);
  if (node.op == Op::Xor && left.range.isConstant() && right.range.isConstant())
    return Value::of(left.range.least ^ right.range.least).as(node.type);
  Value result{interp::compute(node.op, left.range, right.range).as(node.type)};
  if (node.op == Op::ShiftRight && left.range.least > 0 && right.range.least > 0 &&
      right.range.greatest < node.type.bits)
    result.below = cellOf(left);
  return result;
}

Value index(const Step& step, const Value& pointer, const Value& given) {
  const int64_t scale = step.node().scale;
  Value count = given.as({ir::Type::Integer, 64, true});
  if (count.bound && count.bound->kind == Bound::Text)
    if (const std::optional<Number> longest = step.longestKnownText(count.bound->owner.object))
      count.range.greatest =
          std::clamp(*longest - count.bound->slack, count.range.least, count.range.greatest);
  Value result = moved(pointer, interp::compute(Op::Multiply, count.range, Interval::of(scale)));
  if (constexpr int64_t largestScale = 1 << 16;
      result.range.target && count.limit && scale > 0 && scale <= largestScale)
    result.limit = {count.limit->number, count.limit->isSigned, scale,
                    count.limit->slack * scale - static_cast<int64_t>(pointer.range.greatest)};
  if (pointer.object().kind() == ObjectId::Arguments) {
    // The bound counts on whole elements.
    const ContainerType type = step.elementsAt(pointer).type;
    require(scale % type.elementSize == 0 && type.kind <= ContainerType::Vector);
  } else if (scale > 0 && scale <= 8 && result.range.target && pointer.range.least == 0 &&
             pointer.range.isConstant()) {
    result.index = count.origin;
    result.stride = scale;
    if (count.bound && count.bound->kind == Bound::Text && scale == 1) result.bound = count.bound;
    if (count.filled && count.filled->sharesLength({{pointer.object(), scale}, Bound::Filled})) {
      result.filled = count.filled;
      result.filled->slack *= static_cast<int>(scale);
    }
  }
  return withUnsetOf(result, pointer, count);
}

Value member(const Step& step, const Value& pointer) {
  const ir::Node& node = step.node();
  require(pointer.object().kind() != ObjectId::Arguments);
  // A pointer that goes back from an array to the struct around it loses the array's bounds.
  if (const auto& target = pointer.range.target; target && !step.hasVaryingSize(target->object))
    require((pointer.range.least >= target->begin || target->begin == 0) &&
            (node.recordSize == ir::none ? node.offset : node.recordSize - 1) <
                target->end - target->begin);
  return moved(pointer, Interval::of(node.offset));
}

Value narrow(const Step& step, Value pointer) {
  const ir::Node& node = step.node();
  require(node.byteCount > 0 && pointer.object().kind() != ObjectId::Arguments);
  if (!pointer.range.target) return pointer;
  require(!pointer.part || pointer.part->holds(node.byteCount));
  // Other inputs go on within the target, so that must not be tighter than the real bounds.
  Interval::Target& target = *pointer.range.target;
  if (pointer.part || !pointer.range.isConstant() || node.isLoose ||
      step.hasVaryingSize(target.object) || pointer.range.least < target.begin ||
      pointer.range.least + node.byteCount > target.end) {
    pointer.part = {Interval::of(0), node.byteCount};
  } else {
    target.begin = pointer.range.least;
    target.end = target.begin + node.byteCount;
  }
  return pointer;
}

Value convert(const ir::Node& node, const Value& value) {
  if (node.from.kind == node.type.kind && node.from.bits <= 64)
    return value.as(node.from).as(node.type);
  // The interpreter follows an address that becomes a number, and this does not.
  require(node.from.kind != ir::Type::Pointer);
  return withUnsetOf(Value::any(node.type), value, value);
}

Value addressOfLocal(const Frame& frame, ir::LocalId local) {
  return Value::pointerTo(frame.objectOf(local), 0, frame.function().locals[local].size);
}

Value addressOfStatic(const Step& step, ObjectId object) {
  return step.attempt.start.abstract(interp::Value::startOf(object), interp::pointerType);
}

} // namespace

void compute(Step& step) {
  const ir::Node& node = step.node();
  const Frame& frame = step.state.frame();
  const Value a = node.a == ir::none ? Value{} : step.operand(node.a);
  const Value b = node.b == ir::none ? a : step.operand(node.b);
  const auto give = [&](const Value& result) { step.setResult(result); };
  switch (node.op) {
  case Op::Constant:
    return give(node.type.kind == ir::Type::Float || node.type.bits > 64
                    ? Value{}
                    : Value::of(node.constant).as(node.type));
  case Op::Copy: return give(a);
  case Op::LocalAddress: return give(addressOfLocal(frame, node.local));
  case Op::GlobalAddress:
    require(step.path.image().global(node.global).size() != 0);
    return give(addressOfStatic(step, {ObjectId::Global, node.global}));
  case Op::LiteralAddress: return give(addressOfStatic(step, {ObjectId::Literal, node.literal}));
  case Op::FunctionAddress:
    // Only a manipulator of the library's may be handed to a stream, which calls it.
    require(step.path.program.functions[node.function].isLibrary);
    return give(Value::pointerTo(ghost::table(0), 0, 0));
  case Op::Index: return give(index(step, a, b));
  case Op::Member: return give(member(step, a));
  case Op::Narrow: return give(narrow(step, a));
  case Op::PointerDifference:
    require(a.range.target && a.object() == b.object() && !a.mayBeNull && !b.mayBeNull &&
            a.object().kind() != ObjectId::Function);
    return give(
        withUnsetOf({interp::compute(Op::Divide, interp::compute(Op::Subtract, a.range, b.range),
                                     Interval::of(node.scale))
                         .as(node.type)},
                    a, b));
  case Op::LoadLocal: return give(step.load(addressOfLocal(frame, node.local), node.type));
  case Op::Load: require(!node.isVolatile); return give(step.load(a, node.type));
  case Op::StoreLocal:
    return step.store(addressOfLocal(frame, node.local), node.type, a.as(node.type));
  case Op::Store: return step.store(a, node.type, b.as(node.type));
  case Op::CopyBytes: return step.copy(a, b, node.byteCount);
  case Op::ZeroBytes: return step.store(a, node.byteCount, {}, Value::of(0));
  case Op::Convert: return give(convert(node, a));
  case Op::Equal:
  case Op::NotEqual:
  case Op::Less:
  case Op::LessEqual: return compare(step, a, b);
  default: return give(withUnsetOf(arithmetic(step, a, b), a, b));
  }
}

} // namespace breakpath::merge::remainder
