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

SignedInterval signedRange(Expr expr);

inline bool isNonNegative(Expr expr) { return expr.node().possibleOnes < signBit(expr.width()); }

/// Sets `values` and `possibleOnes` of a node that has operands.
void inferBounds(Node& node);

} // namespace breakpath::solver
