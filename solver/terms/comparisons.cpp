// The simplifier's rules for comparisons.
#include "solver/terms/bounds.h"
#include "solver/terms/semantics.h"
#include "solver/terms/simplifier.h"

#include <algorithm>

namespace breakpath::solver {
namespace {

bool isExactProduct(Expr expr) {
  return hasConstant(expr, Op::Multiply) && expr.operand(1).value() != 0 &&
         expr.operand(0).range().greatest <= lowBits(expr.width()) / expr.operand(1).value();
}

} // namespace

Expr Simplifier::equal(Expr left, Expr right) {
  const unsigned width = left.width();
  if (left == right) return boolean(true);
  if (!overlap(left.node().values, right.node().values, width)) return boolean(false);
  if (width == 1) return binary(Op::Xor, left, invert(right));
  if (right.isConstant()) return equalToConstant(left, right.value());
  if (const auto difference = constantDifference(left, right)) return boolean(*difference == 0);
  if (hasConstant(left, Op::Add) && hasConstant(right, Op::Add))
    return binary(Op::Equal, left.operand(0), binary(Op::Subtract, right, left.operand(1)));
  return compareNarrower(Op::Equal, left, right);
}

Expr Simplifier::equalToConstant(Expr left, Bits right) {
  if ((right & ~left.node().possibleOnes) != 0) return boolean(false);
  if (left.op() == Op::Variable) return {};
  const Expr first = left.operand(0);
  const auto firstEquals = [&](Bits value) { return withConstant(Op::Equal, first, value); };
  if (left.op() == Op::Not) return firstEquals(~right);
  if (left.op() == Op::Negate) return firstEquals(-right);
  if (isExtension(left.op())) {
    const Bits narrow = right & lowBits(first.width());
    const bool fits = applyConversion(left.op(), narrow, first.width(), left.width()) == right;
    return fits ? firstEquals(narrow) : boolean(false);
  }
  if (left.operands().size() != 2) return {};
  const Expr second = left.operand(1);
  if (right == 0 && (left.op() == Op::Subtract || left.op() == Op::Xor))
    return binary(Op::Equal, first, second);
  if (!second.isConstant()) return {};
  const Bits known = second.value();
  if (left.op() == Op::Add) return firstEquals(right - known);
  if (left.op() == Op::Xor) return firstEquals(right ^ known);
  if (isExactProduct(left)) return right % known == 0 ? firstEquals(right / known) : boolean(false);
  if (left.op() == Op::Multiply && known % 2 == 1) return firstEquals(right * inverseOfOdd(known));
  if (left.op() == Op::Concat)
    return (right & lowBits(second.width())) == known ? firstEquals(right >> second.width())
                                                      : boolean(false);
  return {};
}

Expr Simplifier::less(Op op, Expr left, Expr right) {
  if (left == right) return boolean(false);
  const Interval a = orderedRange(op, left);
  const Interval b = orderedRange(op, right);
  if (a.greatest < b.least) return boolean(true);
  if (a.least >= b.greatest) return boolean(false);
  if (op == Op::SLess && isNonNegative(left) && isNonNegative(right))
    return binary(Op::ULess, left, right);
  if (left.isConstant()) return invert(withConstant(op, right, left.value() + 1));
  if (!right.isConstant()) return compareNarrower(op, left, right);
  const Bits bias = orderBias(op, left.width());
  if (b.least == a.least + 1) return withConstant(Op::Equal, left, a.least ^ bias);
  if (b.least == a.greatest) return invert(binary(Op::Equal, left, right));
  return lessThanConstant(op, left, right.value());
}

/// `right` lies within the range of `left`, or the comparison would have been decided.
Expr Simplifier::lessThanConstant(Op op, Expr left, Bits right) {
  const unsigned width = left.width();
  if (left.op() == Op::Variable) return {};
  const Expr first = left.operand(0);
  if (left.op() == Op::ZeroExtend && op == Op::ULess) return withConstant(op, first, right);
  if (left.op() == Op::SignExtend) {
    const Bits narrow = right & lowBits(first.width());
    if (toSigned(narrow, first.width()) == toSigned(right, width))
      return withConstant(op, first, narrow);
    if (op == Op::ULess) return invert(withConstant(Op::SLess, first, 0));
  }
  if (hasConstant(left, Op::Add)) {
    // The constant may change sides if the sum keeps the order of all values of `first`.
    const Interval before = orderedRange(op, first);
    const Bits offset = left.operand(1).value();
    const Arc after{(before.least + offset) & lowBits(width), before.greatest - before.least};
    if (!wraps(after, width) && contains(after, right ^ orderBias(op, width), width))
      return withConstant(op, first, right - offset);
  }
  if (op == Op::ULess && isExactProduct(left))
    return withConstant(op, first, (right - 1) / left.operand(1).value() + 1);
  return {};
}

Expr Simplifier::compareNarrower(Op op, Expr left, Expr right) {
  if (!isExtension(left.op()) || left.op() != right.op()) return {};
  if (left.op() == Op::ZeroExtend && op == Op::SLess) op = Op::ULess;
  const unsigned narrow = std::max(left.operand(0).width(), right.operand(0).width());
  const Expr narrowLeft = extract(left, 0, narrow);
  return binary(op, narrowLeft, extract(right, 0, narrow));
}

} // namespace breakpath::solver
