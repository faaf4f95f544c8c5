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
  if (!upper.bound) return;
  const Bound bound{upper.bound->owner, upper.bound->kind, upper.bound->slack + gap};
  if (!lower.bound || !lower.bound->sharesLength(bound) || lower.bound->slack < bound.slack)
    lower.bound = bound;
}

/// What differs from the length, and is not past it, is a whole element before it.
void excludeEnd(const Step& step, Value& value, const Value& end) {
  if (!end.bound || !end.bound->isExact) return;
  const bool isWithin =
      value.bound && value.bound->sharesLength(*end.bound) && value.bound->slack >= 0;
  if (!isWithin && value.range.greatest > 0) return;
  value.range.greatest =
      std::max(value.range.least, std::min(value.range.greatest, end.range.greatest - 1));
  const bool isElement = value.object().kind() == ObjectId::Arguments;
  inheritBound(value, end,
               isElement
                   ? static_cast<int>(step.attempt.containers[value.object().number()].elementSize)
                   : 1);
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
  if (left.mayBeNull || right.mayBeNull || !areComparable(node, left.range, right.range))
    return true;
  if (!interp::assume(node.op, holds, left.range, right.range)) return false;
  if (asksEquality && !areEqual) {
    excludeEnd(step, left, right);
    excludeEnd(step, right, left);
  } else if (!asksEquality) {
    Value& lower = holds ? left : right;
    inheritBound(lower, holds ? right : left, (node.op == Op::Less) == holds);
    lower.isCapped = true;
  }
  return true;
}

/// Each outcome is a state of its own, so what it teaches still holds where it is acted on.
void compare(Step& step, const Value& a, const Value& b) {
  const auto take = [&](Step& side, bool holds) {
    Value left = a.as(side.node().type);
    Value right = b.as(side.node().type);
    if (!assumeOutcome(side, holds, left, right)) throw Ended{};
    // An interval cannot say that a signed character is not zero.
    if (right.is(0) && side.node().op == (holds ? Op::NotEqual : Op::Equal))
      side.state.learn({.range = Interval::of(1), .index = left.index, .text = left.text});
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

Value divide(const Step& step, const Value& left, const Value& right) {
  const ir::Node& node = step.node();
  const Interval all = Interval::whole(node.type);
  step.relyOn(right);
  if (right.mayBe(0)) step.mayHave(BugKind::DivisionByZero);
  if (node.type.isSigned && right.mayBe(-1) && left.mayBe(all.least))
    step.mayHave(BugKind::DivisionOverflow);
  if (all == Interval{}) return {};
  Value result{interp::compute(node.op, left.range, right.range).as(node.type)};
  if (node.op == Op::Divide && left.range.least > 0 && right.range.least > 1 && left.origin &&
      !left.origin->mayWrap) {
    result.origin = left.origin;
    result.origin->delta = interp::compute(Op::Add, left.origin->delta, {-left.range.greatest, -1});
  }
  return result;
}

Value arithmetic(const Step& step, const Value& a, const Value& b) {
  const ir::Node& node = step.node();
  require(node.op >= Op::Add && node.op <= Op::Complement);
  if (node.type.kind != ir::Type::Integer) return {};
  const Value left = a.as(node.type);
  const Value right = b.as(node.type);
  if (node.op == Op::Divide || node.op == Op::Remainder) return divide(step, left, right);
  if (node.type.bits > 64) return {};
  if (node.op == Op::Add || node.op == Op::Subtract) return sum(node, left, right);
  if (node.op == Op::Xor && left.range.isConstant() && right.range.isConstant())
    return Value::of(left.range.least ^ right.range.least).as(node.type);
  return {interp::compute(node.op, left.range, right.range).as(node.type)};
}

Value index(const Step& step, const Value& pointer, const Value& given) {
  const int64_t scale = step.node().scale;
  const Value count = given.as({ir::Type::Integer, 64, true});
  Value result = moved(pointer, interp::compute(Op::Multiply, count.range, Interval::of(scale)));
  if (pointer.object().kind() == ObjectId::Arguments) {
    // The bound counts on whole elements.
    require(scale % step.attempt.containers[pointer.object().number()].elementSize == 0);
  } else if (scale > 0 && scale <= 8 && result.range.target && pointer.range.least == 0 &&
             pointer.range.isConstant()) {
    result.index = count.origin;
    result.stride = scale;
    if (count.bound &&
        (count.bound->kind == Bound::Text
             ? scale == 1
             : count.bound->sharesLength({{pointer.object(), scale}, Bound::Filled}))) {
      result.bound = count.bound;
      result.bound->slack *= static_cast<int>(scale);
    }
  }
  return withUnsetOf(result, pointer, count);
}

Value narrow(const Step& step, Value pointer) {
  const ir::Node& node = step.node();
  require(node.byteCount > 0 && pointer.object().kind() != ObjectId::Arguments);
  if (!pointer.range.target) return pointer;
  // Bounds that are too tight would hide accesses behind a bug that was found.
  require(pointer.range.isConstant() && !node.isLoose);
  Interval::Target& target = *pointer.range.target;
  require(pointer.range.least >= target.begin &&
          pointer.range.least + node.byteCount <= target.end);
  target.begin = pointer.range.least;
  target.end = target.begin + node.byteCount;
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
  case Op::Member:
    require(a.object().kind() != ObjectId::Arguments);
    return give(moved(a, Interval::of(node.offset)));
  case Op::Narrow: return give(narrow(step, a));
  case Op::PointerDifference:
    require(a.range.target && a.object() == b.object() && !a.mayBeNull && !b.mayBeNull);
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
