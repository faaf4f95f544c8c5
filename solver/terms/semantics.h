// What each operation means on concrete values. Constant folding and evaluation both come here.
#pragma once

#include "solver/terms/bits.h"

namespace breakpath::solver {

constexpr bool isComparison(Op op) { return op >= Op::Equal && op <= Op::FloatLessEqual; }

constexpr bool isFloatOperation(Op op) {
  return (op >= Op::FloatAdd && op <= Op::FloatDivide) ||
         (op >= Op::FloatEqual && op <= Op::FloatLessEqual) ||
         (op >= Op::FloatToFloat && op <= Op::FloatToSigned) || op == Op::Call;
}

constexpr bool isCommutative(Op op) {
  return op == Op::Add || op == Op::Multiply || op == Op::And || op == Op::Or || op == Op::Xor ||
         op == Op::Equal || op == Op::FloatEqual;
}

constexpr bool isExtension(Op op) { return op == Op::ZeroExtend || op == Op::SignExtend; }

/// Where the fields of a float lie. Only the x87 format spells out the bit before the point.
struct FloatFormat {
  explicit constexpr FloatFormat(unsigned width)
      : width(width), exponentBits(width == 32 ? 8 : (width == 64 ? 11 : 15)),
        fractionBits(width == 32 ? 23 : (width == 64 ? 52 : 63)) {}

  constexpr Bits infinity() const { return lowBits(width - 1) & ~lowBits(fractionBits); }
  constexpr Bits quietBit() const { return signBit(fractionBits); }
  /// What x86 gives for an invalid operation.
  constexpr Bits defaultNan() const { return signBit(width) | infinity() | quietBit(); }
  constexpr bool isNan(Bits value) const { return (value & lowBits(width - 1)) > infinity(); }

  unsigned width;
  unsigned exponentBits;
  unsigned fractionBits;
};

/// `width` is that of the operands.
Bits applyBinary(Op op, Bits left, Bits right, unsigned width);
Bits applyConversion(Op op, Bits operand, unsigned from, unsigned to);
/// The value of a node that has operands, given theirs.
Bits applyNode(Expr expr, const std::array<Bits, 3>& operands);

} // namespace breakpath::solver
