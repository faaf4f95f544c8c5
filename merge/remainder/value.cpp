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
  const Number slack = bound->slack - added.greatest;
  bound->slack = static_cast<int>(std::min<Number>(slack, mostSlack));
  bound->isExact &= added.isConstant() && slack <= mostSlack;
  return bound;
}

std::optional<Limit> limitAfter(std::optional<Limit> limit, const Interval& added) {
  constexpr Number far = 1 << 24;
  if (!limit || limit->slack - added.greatest < -far) return std::nullopt;
  const Number slack = limit->slack - added.greatest;
  limit->slack = static_cast<int64_t>(std::min(slack, far));
  limit->isExact &= added.isConstant() && slack <= far;
  return limit;
}

std::optional<Limit> joinedLimit(const std::optional<Limit>& first,
                                 const std::optional<Limit>& second) {
  if (first == second) return first;
  if (!first || !second || !first->sharesNumber(*second)) return std::nullopt;
  // So that a loop cannot go on wearing it down.
  const int64_t slack = std::min({first->slack, second->slack, mostSlack * first->scale});
  if (slack < leastSlack) return std::nullopt;
  return Limit{first->number, first->isSigned, first->scale, slack};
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
std::optional<Bound> joinedBound(const Value& first, const Value& second,
                                 std::optional<Bound> Value::* which) {
  const std::optional<Bound>& other = second.*which;
  if (!(first.*which)) return other ? joinedBound(second, first, which) : std::nullopt;
  Bound bound = *(first.*which);
  if (other && other->sharesLength(bound)) {
    bound.isExact &= other->isExact && bound.slack == other->slack;
    bound.slack = std::min(bound.slack, other->slack);
    return bound;
  }
  if (second.range.greatest > 0) return std::nullopt;
  return Bound{bound.owner, bound.kind, std::min(bound.slack, 0), false, bound.bits};
}

} // namespace

int Value::creditLeft() const {
  return !range.target && range.greatest + mostCredit <= smallCount ? mostCredit : credit;
}

Value Value::kept() const {
  return {.range = range,
          .mayBeNull = mayBeNull,
          .mayBeUnset = mayBeUnset,
          .isNonZero = isNonZero,
          .credit = credit,
          .bound = bound,
          .filled = filled,
          .variable = variable,
          .limit = limit,
          .part = part,
          .below = below,
          .atStart = atStart};
}

Value Value::as(ir::Type type) const {
  if (type.kind == ir::Type::Pointer || fits(range, type)) return *this;
  Interval bits = range;
  if (range.isConstant() && !range.target && type.kind == ir::Type::Integer && type.bits <= 64)
    bits = Interval::of(range.least & ((Number{1} << type.bits) - 1));
  return {.range = bits.as(type), .mayBeUnset = mayBeUnset};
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
  if (range.target != other.range.target || part.has_value() != other.part.has_value() ||
      (part && part->size != other.part->size))
    return {.mayBeUnset = both.mayBeUnset};
  both.range = range.joined(other.range);
  both.mayBeNull |= other.mayBeNull;
  both.isNonZero = !range.target && !mayBe(0) && !other.mayBe(0) && both.range.least < 0 &&
                   both.range.greatest > 0;
  both.credit = std::min(creditLeft(), other.creditLeft());
  for (const auto which : allBounds) both.*which = joinedBound(*this, other, which);
  both.limit = joinedLimit(limit, other.limit);
  if (part) both.part->offsets = part->offsets.joined(other.part->offsets);
  if (below != other.below) both.below.reset();
  if (origin == other.origin) both.origin = origin;
  return both;
}

void Value::inherit(const std::optional<Limit>& other, Number gap) {
  std::optional<Limit> inherited = limitAfter(other, Interval::of(-gap));
  if (!inherited) return;
  inherited->isExact = false;
  if (!limit ||
      (limit->sharesNumber(*inherited) ? limit->slack < inherited->slack : !limit->isExact))
    limit = inherited;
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
  if (node.op == Op::Subtract && left.limit && left.limit->isExact && right.limit &&
      right.limit->sharesNumber(*left.limit))
    result.range.least = std::clamp<Number>(right.limit->slack - left.limit->slack,
                                            result.range.least, result.range.greatest);
  if (node.op == Op::Subtract && left.bound && left.bound->isExact && right.bound &&
      right.bound->sharesLength(*left.bound))
    result.range.least = std::clamp<Number>(right.bound->slack - left.bound->slack,
                                            result.range.least, result.range.greatest);
  if (!fits(result.range, node.type)) return {result.range.as(node.type)};
  for (const auto which : allBounds) result.*which = boundAfter(left.*which, added);
  result.limit = limitAfter(left.limit, added);
  result.origin = originAfter(left.origin, added);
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
  for (const auto which : allBounds) result.*which = boundAfter(pointer.*which, bytes);
  result.limit = limitAfter(pointer.limit, bytes);
  if (pointer.part)
    result.part = {interp::compute(Op::Add, pointer.part->offsets, bytes), pointer.part->size};
  result.origin = originAfter(pointer.origin, bytes);
  if (pointer.stride == 1) result.index = originAfter(pointer.index, bytes);
  return result;
}

} // namespace breakpath::merge::remainder
