#include "solver/terms/semantics.h"

#include "solver/functions.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace breakpath::solver {
namespace {

static_assert(std::numeric_limits<long double>::digits == 64, "long double must be the x87 format");

/// Calls `action` with a zero of the C++ type that is `width` bits wide.
template <typename Action>
Bits withFloatType(unsigned width, Action action) {
  if (width == 32) return action(0.0F);
  return width == 64 ? action(0.0) : action(0.0L);
}

/// Which NaN comes out is spelled out, so that it does not hang on how this file is compiled.
Bits resultingNan(Bits left, Bits right, FloatFormat format) {
  if (format.isNan(left)) return left | format.quietBit();
  return format.isNan(right) ? right | format.quietBit() : format.defaultNan();
}

Bits applyFloat(Op op, Bits left, Bits right, unsigned width) {
  return withFloatType(width, [&]<typename Float>(Float result) -> Bits {
    const auto a = fromBits<Float>(left);
    const auto b = fromBits<Float>(right);
    switch (op) {
    case Op::FloatEqual: return a == b;
    case Op::FloatLess: return a < b;
    case Op::FloatLessEqual: return a <= b;
    case Op::FloatAdd: result = a + b; break;
    case Op::FloatSubtract: result = a - b; break;
    case Op::FloatMultiply: result = a * b; break;
    default: result = a / b; break;
    }
    return std::isnan(result) ? resultingNan(left, right, FloatFormat(width)) : toBits(result);
  });
}

Bits convertNan(Bits nan, FloatFormat from, FloatFormat to) {
  if (!from.isNan(nan)) return to.defaultNan();
  const Bits payload = nan << (maxWidth - from.fractionBits) >> (maxWidth - to.fractionBits);
  const Bits sign = nan >> (from.width - 1) << (to.width - 1);
  return sign | to.infinity() | to.quietBit() | payload;
}

template <typename Number>
Bits roundToFloat(Number number, unsigned width) {
  return withFloatType(width,
                       [&]<typename Float>(Float) { return toBits(static_cast<Float>(number)); });
}

Bits truncateToSigned(long double number, unsigned width) {
  const long double whole = std::trunc(number);
  const auto limit = static_cast<long double>(signBit(width));
  if (!(whole >= -limit && whole < limit)) return signBit(width);
  return static_cast<Bits>(static_cast<SignedBits>(whole)) & lowBits(width);
}

Bits divideSigned(Bits left, Bits right, unsigned width) {
  const Bits quotient = right == 0 ? ~Bits{0} : magnitude(left, width) / magnitude(right, width);
  return ((left ^ right) & signBit(width)) != 0 ? -quotient : quotient;
}

Bits remainderSigned(Bits left, Bits right, unsigned width) {
  if (right == 0) return left;
  const Bits remainder = magnitude(left, width) % magnitude(right, width);
  return (left & signBit(width)) != 0 ? -remainder : remainder;
}

} // namespace

Bits applyBinary(Op op, Bits left, Bits right, unsigned width) {
  const Bits mask = lowBits(width);
  switch (op) {
  case Op::Add: return (left + right) & mask;
  case Op::Subtract: return (left - right) & mask;
  case Op::Multiply: return (left * right) & mask;
  case Op::UDivide: return right == 0 ? mask : left / right;
  case Op::SDivide: return divideSigned(left, right, width) & mask;
  case Op::URemainder: return right == 0 ? left : left % right;
  case Op::SRemainder: return remainderSigned(left, right, width) & mask;
  case Op::And: return left & right;
  case Op::Or: return left | right;
  case Op::Xor: return left ^ right;
  case Op::ShiftLeft: return right >= width ? 0 : (left << right) & mask;
  case Op::UShiftRight: return right >= width ? 0 : left >> right;
  case Op::SShiftRight:
    return static_cast<Bits>(toSigned(left, width) >> std::min<Bits>(right, width - 1)) & mask;
  case Op::Equal: return left == right;
  case Op::ULess: return left < right;
  case Op::ULessEqual: return left <= right;
  case Op::SLess: return toSigned(left, width) < toSigned(right, width);
  case Op::SLessEqual: return toSigned(left, width) <= toSigned(right, width);
  default: return applyFloat(op, left, right, width);
  }
}

Bits applyConversion(Op op, Bits operand, unsigned from, unsigned to) {
  switch (op) {
  case Op::ZeroExtend: return operand;
  case Op::SignExtend: return static_cast<Bits>(toSigned(operand, from)) & lowBits(to);
  case Op::SignedToFloat: return roundToFloat(toSigned(operand, from), to);
  case Op::UnsignedToFloat: return roundToFloat(operand, to);
  case Op::FloatToSigned: return truncateToSigned(floatOf(operand, from), to);
  case Op::FloatToFloat: {
    if (from == to) return operand;
    // The product makes the x87 classify encodings that it does not support.
    const volatile long double one = 1;
    const long double number = floatOf(operand, from) * one;
    return std::isnan(number) ? convertNan(operand, FloatFormat(from), FloatFormat(to))
                              : roundToFloat(number, to);
  }
  default: throw std::invalid_argument("not a conversion");
  }
}

Bits applyNode(Expr expr, const std::array<Bits, 3>& operands) {
  const auto [first, second, third] = operands;
  switch (expr.op()) {
  case Op::Not: return ~first & lowBits(expr.width());
  case Op::Negate: return -first & lowBits(expr.width());
  case Op::Extract: return (first >> expr.lowBit()) & lowBits(expr.width());
  case Op::Concat: return first << expr.operand(1).width() | second;
  case Op::IfThenElse: return first != 0 ? second : third;
  case Op::Call: return applyFunction(expr.function(), operands, expr.width());
  default:
    return expr.operands().size() == 2
               ? applyBinary(expr.op(), first, second, expr.operand(0).width())
               : applyConversion(expr.op(), first, expr.operand(0).width(), expr.width());
  }
}

} // namespace breakpath::solver
