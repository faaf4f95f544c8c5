#include "solver/terms/bounds.h"

#include <algorithm>

namespace breakpath::solver {
namespace {

constexpr Arc anything{0, ~Bits{0}};

Arc between(Bits least, Bits greatest) { return {least, greatest - least}; }

Arc negated(Arc arc) { return {-(arc.start + arc.span), arc.span}; }

Arc sum(Arc a, Arc b) {
  Bits span = 0;
  return __builtin_add_overflow(a.span, b.span, &span) ? anything : Arc{a.start + b.start, span};
}

Arc scaled(Arc arc, Bits factor, unsigned width) {
  const Bits size = magnitude(factor, width);
  Arc result{arc.start * size, 0};
  if (__builtin_mul_overflow(arc.span, size, &result.span)) return anything;
  return size == factor ? result : negated(result);
}

Arc product(Expr left, Expr right) {
  if (right.isConstant()) return scaled(left.node().values, right.value(), left.width());
  if (left.width() > 64) return anything;
  const Arc asUnsigned = between(left.range().least * right.range().least,
                                 left.range().greatest * right.range().greatest);
  const SignedInterval a = signedRange(left);
  const SignedInterval b = signedRange(right);
  const auto [least, greatest] = std::minmax(
      {a.least * b.least, a.least * b.greatest, a.greatest * b.least, a.greatest * b.greatest});
  const Arc asSigned = between(least, greatest);
  return asSigned.span < asUnsigned.span ? asSigned : asUnsigned;
}

/// The shortest arc that begins where `first` does and covers both.
Arc coverFrom(Arc first, Arc second, unsigned width) {
  const Arc moved{(second.start - first.start) & lowBits(width), second.span};
  if (wraps(moved, width)) return anything;
  return {first.start, std::max(first.span, moved.start + moved.span)};
}

Arc cover(Arc a, Arc b, unsigned width) {
  const Arc fromA = coverFrom(a, b, width);
  const Arc fromB = coverFrom(b, a, width);
  return fromA.span <= fromB.span ? fromA : fromB;
}

Arc signedQuotient(Expr left, Expr right) {
  const SignedInterval a = signedRange(left);
  if (!right.isConstant() || signedRange(right).least <= 0) return anything;
  const auto divisor = static_cast<SignedBits>(right.value());
  return between(a.least / divisor, a.greatest / divisor);
}

/// A remainder has the sign of the dividend, and is no further from zero.
Arc signedRemainder(Expr left, Expr right) {
  const SignedInterval a = signedRange(left);
  const SignedInterval b = signedRange(right);
  SignedBits least = std::min<SignedBits>(a.least, 0);
  SignedBits greatest = std::max<SignedBits>(a.greatest, 0);
  if (b.least > 0) {
    least = std::max(least, 1 - b.greatest);
    greatest = std::min(greatest, b.greatest - 1);
  }
  return between(least, greatest);
}

template <typename Range>
Arc truthOfLess(Range a, Range b) {
  if (a.greatest < b.least) return {1, 0};
  return a.least >= b.greatest ? Arc{0, 0} : anything;
}

Arc valuesOfBinary(Op op, Expr left, Expr right) {
  const Interval a = left.range();
  const Interval b = right.range();
  switch (op) {
  case Op::Add: return sum(left.node().values, right.node().values);
  case Op::Subtract: return sum(left.node().values, negated(right.node().values));
  case Op::Multiply: return product(left, right);
  case Op::UDivide:
    return b.least == 0 ? anything : between(a.least / b.greatest, a.greatest / b.least);
  case Op::URemainder: return {0, b.least == 0 ? a.greatest : std::min(a.greatest, b.greatest - 1)};
  case Op::SDivide: return signedQuotient(left, right);
  case Op::SRemainder: return signedRemainder(left, right);
  case Op::And: return {0, std::min(a.greatest, b.greatest)};
  case Op::Or: return between(std::max(a.least, b.least), lowBits(left.width()));
  case Op::ULess: return truthOfLess(a, b);
  case Op::SLess: return truthOfLess(signedRange(left), signedRange(right));
  case Op::Equal:
    return overlap(left.node().values, right.node().values, left.width()) ? anything : Arc{0, 0};
  case Op::UShiftRight: return {0, a.greatest};
  case Op::ShiftLeft:
    if (b.greatest > left.width() - bitLength(a.greatest) || b.greatest >= maxWidth) break;
    return between(a.least << b.least, a.greatest << b.greatest);
  case Op::Concat:
    return between(a.least << right.width() | b.least, a.greatest << right.width() | b.greatest);
  default: break;
  }
  return anything;
}

Arc valuesOf(const Node& node) {
  const auto [first, second, third] = node.operands;
  switch (node.op) {
  case Op::Not: return sum(negated(first.node().values), {~Bits{0}, 0});
  case Op::Negate: return negated(first.node().values);
  case Op::ZeroExtend: return between(first.range().least, first.range().greatest);
  case Op::SignExtend: return between(signedRange(first).least, signedRange(first).greatest);
  case Op::IfThenElse:
    if (first.isConstant()) return (first.isTrue() ? second : third).node().values;
    return cover(second.node().values, third.node().values, node.width);
  case Op::Extract: {
    if (node.lowBit == 0) return first.node().values;
    const Arc asUnsigned =
        between(first.range().least >> node.lowBit, first.range().greatest >> node.lowBit);
    const SignedInterval range = signedRange(first);
    const Arc asSigned = between(range.least >> node.lowBit, range.greatest >> node.lowBit);
    return asSigned.span < asUnsigned.span ? asSigned : asUnsigned;
  }
  case Op::Call: return anything;
  default: return second ? valuesOfBinary(node.op, first, second) : anything;
  }
}

Bits possibleOnesOf(const Node& node) {
  const auto [first, second, third] = node.operands;
  const Bits a = first.node().possibleOnes;
  const Bits b = second ? second.node().possibleOnes : 0;
  switch (node.op) {
  case Op::And: return a & b;
  case Op::Or:
  case Op::Xor: return a | b;
  case Op::Add:
    if ((a & b) == 0) return a | b;
    [[fallthrough]];
  case Op::Subtract:
  case Op::URemainder:
  case Op::SRemainder: return ~lowBits(std::min(first.trailingZeros(), second.trailingZeros()));
  case Op::Multiply:
    if (second.isConstant() && isPowerOfTwo(b)) return a * b;
    return ~lowBits(first.trailingZeros() + second.trailingZeros());
  case Op::Negate:
  case Op::ShiftLeft: return ~lowBits(first.trailingZeros());
  case Op::ZeroExtend: return a;
  case Op::SignExtend: return toSigned(a, first.width());
  case Op::Extract: return a >> node.lowBit;
  case Op::Concat: return a << second.width() | b;
  case Op::IfThenElse: return b | third.node().possibleOnes;
  default: return ~Bits{0};
  }
}

} // namespace

SignedInterval signedRange(Expr expr) {
  const unsigned width = expr.width();
  const Arc arc = expr.node().values;
  if (wraps({arc.start ^ signBit(width), arc.span}, width))
    return {toSigned(signBit(width), width), toSigned(signBit(width) - 1, width)};
  return {toSigned(arc.start, width), toSigned(arc.start + arc.span, width)};
}

void inferBounds(Node& node) {
  const Bits mask = lowBits(node.width);
  Bits ones = possibleOnesOf(node) & mask;
  Arc arc = valuesOf(node);
  arc.start &= mask;
  // Each kind of knowledge sharpens the other.
  if (arc.span >= mask || (wraps(arc, node.width) && (ones <= arc.span || ones <= mask / 2)))
    arc = {0, ones};
  if (!wraps(arc, node.width)) {
    const Bits alignment = ones == 0 ? 0 : lowBits(lowestOne(ones));
    const Bits greatest = std::min(arc.start + arc.span, ones) & ~alignment;
    arc = between(arc.start, greatest);
    ones &= lowBits(bitLength(greatest));
  }
  node.values = arc;
  node.possibleOnes = ones;
}

} // namespace breakpath::solver
