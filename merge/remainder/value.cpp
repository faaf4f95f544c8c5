#include "merge/remainder/value.h"

namespace breakpath::merge::remainder {
namespace {

using ir::Op;

constexpr int leastSlack = -2;
constexpr int mostSlack = 64;

bool fits(const Interval& range, ir::Type type) {
  const Interval all = Interval::whole(type);
  return all != Interval{} && !range.target && range.least >= all.least &&
         range.greatest <= all.greatest;
}

std::optional<Bound> boundAfter(std::optional<Bound> bound, const Interval& added) {
  if (!bound || bound->slack - added.greatest < leastSlack) return std::nullopt;
  bound->slack = static_cast<int>(std::min<Number>(bound->slack - added.greatest, mostSlack));
  bound->isExact &= added == Interval::of(0);
  return bound;
}

std::optional<Origin> originAfter(std::optional<Origin> origin, const Interval& added) {
  if (origin) origin->delta = interp::compute(Op::Add, origin->delta, added);
  return origin;
}

bool isLiteral(const Value& pointer) {
  return (pointer.object().kind() == ObjectId::Literal || pointer.object() == someLiteral) &&
         !pointer.mayBeNull && pointer.range.least == 0 && pointer.range.isConstant();
}

/// No length is negative.
std::optional<Bound> joinedBound(const Value& first, const Value& second) {
  if (!first.bound) return second.bound ? joinedBound(second, first) : std::nullopt;
  Bound bound = *first.bound;
  if (second.bound && second.bound->sharesLength(bound)) {
    bound.slack = std::min(bound.slack, second.bound->slack);
    bound.isExact &= second.bound->isExact;
    return bound;
  }
  if (second.range.greatest > 0) return std::nullopt;
  return Bound{bound.owner, bound.kind, std::min(bound.slack, 0)};
}

} // namespace

int Value::creditLeft() const {
  return !range.target && range.greatest + mostCredit <= smallCount ? mostCredit : credit;
}

Value Value::kept() const {
  return {.range = range,
          .mayBeNull = mayBeNull,
          .mayBeUnset = mayBeUnset,
          .credit = credit,
          .bound = bound,
          .atStart = atStart};
}

Value Value::as(ir::Type type) const {
  if (type.kind == ir::Type::Pointer || fits(range, type)) return *this;
  return {.range = range.as(type), .mayBeUnset = mayBeUnset};
}

Value Value::joined(const Value& other) const {
  if (*this == other) return *this;
  if (is(0) && other.range.target) return other.joined(*this);
  Value both = kept();
  both.mayBeUnset |= other.mayBeUnset;
  both.atStart = {};
  if (range.target && other.is(0)) return both.mayBeNull = true, both;
  if (range.target != other.range.target && isLiteral(*this) && isLiteral(other))
    return {.range = pointerTo(someLiteral, 0, 0).range, .mayBeUnset = both.mayBeUnset};
  if (range.target != other.range.target) return {.mayBeUnset = both.mayBeUnset};
  both.range = range.joined(other.range);
  both.mayBeNull |= other.mayBeNull;
  both.isCapped = isCapped && other.isCapped;
  both.credit = std::min(creditLeft(), other.creditLeft());
  both.bound = joinedBound(*this, other);
  if (origin == other.origin) both.origin = origin;
  return both;
}

Value sum(const ir::Node& node, const Value& left, const Value& right) {
  if (node.op == Op::Add && left.range.isConstant() && !left.origin && !right.range.isConstant())
    return sum(node, right, left);
  const Interval added =
      node.op == Op::Add ? right.range : interp::compute(Op::Negate, right.range, right.range);
  Value result{interp::compute(Op::Add, left.range, added)};
  if (left.creditLeft() >= 0 && left.creditLeft() >= added.greatest) {
    result.credit = left.creditLeft() - static_cast<int>(std::max<Number>(added.greatest, 0));
    result.range.greatest =
        std::max(result.range.least, std::min(result.range.greatest, Value::greatestCount));
  }
  if (fits(result.range, node.type)) {
    result.bound = boundAfter(left.bound, added);
    result.origin = originAfter(left.origin, added);
    return result;
  }
  result = {result.range.as(node.type)};
  // As in `for (i = 1; i <= n; i++)`, which only a signed overflow can keep from ending.
  constexpr Number smallStep = 1 << 16;
  if (left.isCapped && left.origin && node.type.isSigned && node.type.bits >= 32 &&
      added.least > 0 && added.greatest <= smallStep) {
    result.origin = originAfter(left.origin, added);
    result.origin->mayWrap = true;
  }
  return result;
}

Value moved(const Value& pointer, const Interval& bytes) {
  constexpr Number far = Number{1} << 48;
  if (bytes == Interval::of(0)) return pointer;
  Value result{interp::compute(Op::Add, pointer.range, bytes)};
  if (pointer.mayBeNull || result.range.least < -far || result.range.greatest > far)
    return {.mayBeUnset = pointer.mayBeUnset};
  result.range.target = pointer.range.target;
  result.mayBeUnset = pointer.mayBeUnset;
  result.bound = boundAfter(pointer.bound, bytes);
  result.origin = originAfter(pointer.origin, bytes);
  if (pointer.stride == 1) result.index = originAfter(pointer.index, bytes);
  return result;
}

} // namespace breakpath::merge::remainder
