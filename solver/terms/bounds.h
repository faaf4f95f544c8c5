// What is known of an expression's value for every input, worked out once from its operands.
#pragma once

#include "solver/terms/bits.h"

namespace breakpath::solver {

struct SignedInterval {
  SignedBits least = 0;
  SignedBits greatest = 0;
};

constexpr bool wraps(Arc arc, unsigned width) { return arc.span > lowBits(width) - arc.start; }

constexpr bool contains(Arc arc, Bits value, unsigned width) {
  return ((value - arc.start) & lowBits(width)) <= arc.span;
}

constexpr bool overlap(Arc a, Arc b, unsigned width) {
  return contains(a, b.start, width) || contains(b, a.start, width);
}

SignedInterval signedRange(Expr expr);

/// Flipping this bit turns the order of `less`, ULess or SLess, into the unsigned one.
constexpr Bits orderBias(Op less, unsigned width) { return less == Op::SLess ? signBit(width) : 0; }

/// The bounds of `expr` in the order of `less`, with orderBias flipped.
inline Interval orderedRange(Op less, Expr expr) {
  if (less == Op::ULess) return expr.range();
  const SignedInterval range = signedRange(expr);
  const Bits bias = signBit(expr.width());
  return {static_cast<Bits>(range.least) + bias, static_cast<Bits>(range.greatest) + bias};
}

inline bool isNonNegative(Expr expr) { return expr.node().possibleOnes < signBit(expr.width()); }

/// Sets `values` and `possibleOnes` of a node that has operands.
void inferBounds(Node& node);

} // namespace breakpath::solver
