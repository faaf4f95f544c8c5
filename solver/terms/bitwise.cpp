// The simplifier's rules for logic, and for cutting words up and putting them together.
#include "solver/terms/bounds.h"
#include "solver/terms/semantics.h"
#include "solver/terms/simplifier.h"

#include <algorithm>

namespace breakpath::solver {
namespace {

bool isInverseOf(Expr a, Expr b) { return a.op() == Op::Not && a.operand(0) == b; }

/// The operand of `expr` that is not `known`, if `expr` is `op` and has that operand.
Expr otherOperand(Expr expr, Op op, Expr known) {
  if (expr.op() != op) return {};
  if (expr.operand(0) == known) return expr.operand(1);
  return expr.operand(1) == known ? expr.operand(0) : Expr();
}

/// Whether `expr` is arithmetic on values of at most `width` bits, which C has promoted.
bool isPromoted(Expr expr, unsigned width, unsigned depth) {
  switch (expr.op()) {
  case Op::Constant: return true;
  case Op::ZeroExtend:
  case Op::SignExtend: return expr.operand(0).width() <= width;
  case Op::Not:
  case Op::Negate:
  case Op::Add:
  case Op::Subtract:
  case Op::Multiply:
  case Op::And:
  case Op::Or:
  case Op::Xor:
    return depth > 0 && std::ranges::all_of(expr.operands(), [&](Expr operand) {
             return isPromoted(operand, width, depth - 1);
           });
  default: return isChoice(expr);
  }
}

} // namespace

Expr Simplifier::bitwise(Op op, Expr left, Expr right) {
  const unsigned width = left.width();
  if (right.isConstant()) return bitwiseWithConstant(op, left, right.value());
  if (left == right) return op == Op::Xor ? constant(0, width) : left;
  if (isInverseOf(left, right) || isInverseOf(right, left))
    return constant(op == Op::And ? 0 : lowBits(width), width);
  for (const auto& [outer, inner] : {std::pair(left, right), std::pair(right, left)}) {
    if (const Expr other = otherOperand(outer, op, inner)) return op == Op::Xor ? other : outer;
    if (op != Op::Xor && otherOperand(outer, op == Op::And ? Op::Or : Op::And, inner)) return inner;
    if (op == Op::Or)
      if (const Expr joined = joinFields(outer, inner)) return joined;
  }
  if (left.op() != Op::ZeroExtend || right.op() != Op::ZeroExtend) return {};
  const unsigned narrow = std::max(left.operand(0).width(), right.operand(0).width());
  const Expr narrowLeft = extract(left, 0, narrow);
  return resize(binary(op, narrowLeft, extract(right, 0, narrow)), width);
}

Expr Simplifier::bitwiseWithConstant(Op op, Expr left, Bits right) {
  const unsigned width = left.width();
  const Bits ones = left.node().possibleOnes;
  if (op == Op::And ? (ones & ~right) == 0 : right == 0) return left;
  if (op == Op::Or && (ones & ~right) == 0) return constant(right, width);
  if (op == Op::Xor && right == lowBits(width)) return invert(left);
  if (hasConstant(left, op))
    return withConstant(op, left.operand(0),
                        applyBinary(op, left.operand(1).value(), right, width));
  if (op == Op::And && isPowerOfTwo(right + 1) && right != 0)
    return resize(extract(left, 0, bitLength(right)), width);
  if (isExtension(left.op())) {
    const Expr narrow = left.operand(0);
    const bool fits = right <= lowBits(narrow.width());
    if (left.op() == Op::ZeroExtend ? fits || op == Op::And : fits && op == Op::And)
      return resize(withConstant(op, narrow, right), width);
  }
  return {};
}

/// Turns `high << n | low` into a Concat.
Expr Simplifier::joinFields(Expr high, Expr low) {
  const unsigned cut = high.trailingZeros();
  if (cut == 0 || cut < bitLength(low.node().possibleOnes) || isChoice(high)) return {};
  const Expr upper = extract(high, cut, high.width() - cut);
  return concat(upper, extract(low, 0, cut));
}

Expr Simplifier::extend(Op op, Expr operand, unsigned width) {
  if (op == Op::SignExtend && isNonNegative(operand))
    return convert(Op::ZeroExtend, operand, width);
  if (operand.op() == op) return convert(op, operand.operand(0), width);
  if (operand.op() != Op::Extract || operand.lowBit() != 0) return {};
  // A truncation that lost nothing is undone.
  const Expr whole = operand.operand(0);
  const SignedInterval range = signedRange(whole);
  const auto limit = static_cast<SignedBits>(signBit(operand.width()));
  const bool isLossless = op == Op::ZeroExtend
                              ? whole.node().possibleOnes <= lowBits(operand.width())
                              : range.least >= -limit && range.greatest < limit;
  return isLossless ? resize(whole, width, op) : Expr();
}

Expr Simplifier::extract(Expr operand, unsigned lowBit, unsigned width) {
  if (width == operand.width()) return operand;
  if (operand.isConstant() || isChoice(operand))
    return mapLeaves(operand, [&](Expr leaf) { return constant(leaf.value() >> lowBit, width); });
  if (const Nesting nesting(*this); !nesting.isTooDeep())
    if (const Expr result = rewriteExtract(operand, lowBit, width)) return result;
  return nodes_.operation(Op::Extract, width, {operand}, lowBit);
}

Expr Simplifier::rewriteExtract(Expr operand, unsigned lowBit, unsigned width) {
  const unsigned end = lowBit + width;
  if (operand.op() == Op::Extract)
    return extract(operand.operand(0), operand.lowBit() + lowBit, width);
  if (operand.op() == Op::Concat) {
    const Expr low = operand.operand(1);
    if (end <= low.width()) return extract(low, lowBit, width);
    if (lowBit >= low.width()) return extract(operand.operand(0), lowBit - low.width(), width);
    const Expr upper = extract(operand.operand(0), 0, end - low.width());
    return concat(upper, extract(low, lowBit, low.width() - lowBit));
  }
  if (isExtension(operand.op())) {
    const Expr narrow = operand.operand(0);
    if (lowBit >= narrow.width()) return {};
    return convert(operand.op(), extract(narrow, lowBit, std::min(end, narrow.width()) - lowBit),
                   width);
  }
  if (hasConstant(operand, Op::Multiply) && isPowerOfTwo(operand.operand(1).value())) {
    const unsigned distance = lowestOne(operand.operand(1).value());
    if (lowBit >= distance) return extract(operand.operand(0), lowBit - distance, width);
  }
  return lowBit == 0 ? truncateArithmetic(operand, width) : Expr();
}

Expr Simplifier::truncateArithmetic(Expr operand, unsigned width) {
  if (!isPromoted(operand, width, 4)) return {};
  const Expr first = extract(operand.operand(0), 0, width);
  if (operand.op() == Op::Not) return invert(first);
  if (operand.op() == Op::Negate) return negate(first);
  return binary(operand.op(), first, extract(operand.operand(1), 0, width));
}

Expr Simplifier::concat(Expr high, Expr low) {
  if (const Nesting nesting(*this); !nesting.isTooDeep()) {
    if (const Expr fused = fuse(high, low)) return fused;
    if (high.op() == Op::Concat) return concat(high.operand(0), concat(high.operand(1), low));
    if (low.op() == Op::Concat)
      if (const Expr fused = fuse(high, low.operand(0))) return concat(fused, low.operand(1));
  }
  return nodes_.operation(Op::Concat, high.width() + low.width(), {high, low});
}

/// Two neighbouring pieces as one, as when a word was stored byte by byte and is loaded again.
Expr Simplifier::fuse(Expr high, Expr low) {
  const unsigned width = high.width() + low.width();
  const auto join = [&](Expr upper, Expr lower) {
    return constant(upper.value() << low.width() | lower.value(), width);
  };
  if (high.isConstant() && (low.isConstant() || isChoice(low)))
    return mapLeaves(low, [&](Expr leaf) { return join(high, leaf); });
  if (isChoice(high) && low.isConstant())
    return mapLeaves(high, [&](Expr leaf) { return join(leaf, low); });
  if (isChoice(high) && isChoice(low) && high.operand(0) == low.operand(0)) {
    const Expr then = join(high.operand(1), low.operand(1));
    return ifThenElse(high.operand(0), then, join(high.operand(2), low.operand(2)));
  }
  if (high.isConstant() && high.value() == 0) return resize(low, width);
  if (high.op() == Op::ZeroExtend) return resize(concat(high.operand(0), low), width);
  if (high.op() != Op::Extract || high.lowBit() < low.width()) return {};
  const Expr whole = high.operand(0);
  const unsigned lowBit = high.lowBit() - low.width();
  return extract(whole, lowBit, low.width()) == low ? extract(whole, lowBit, width) : Expr();
}

} // namespace breakpath::solver
