// The fast path for code between sites, and for a run of one input: it has no formula and no check.
#pragma once

#include "frontend/program.h"
#include "interp/state/value.h"

namespace breakpath::interp {

/// The processor keeps only the low bits of a shift's count.
inline unsigned shiftMask(unsigned width) { return width <= 32 ? 31 : width - 1; }

/// A divisor must have been checked.
inline uint64_t operateOnIntegers(const ir::Node& node, uint64_t left, uint64_t right) {
  using ir::Op;
  const unsigned width = node.type.bits;
  const bool isSigned = node.type.isSigned;
  const int64_t signedLeft = signExtended(left, width);
  const int64_t signedRight = signExtended(right, width);
  switch (node.op) {
  case Op::Add: return left + right;
  case Op::Subtract: return left - right;
  case Op::Multiply: return left * right;
  case Op::Divide: return isSigned ? signedLeft / signedRight : left / right;
  case Op::Remainder: return isSigned ? signedLeft % signedRight : left % right;
  case Op::And: return left & right;
  case Op::Or: return left | right;
  case Op::Xor: return left ^ right;
  case Op::ShiftLeft: return left << (right & shiftMask(width));
  case Op::ShiftRight:
    return isSigned ? signedLeft >> (right & shiftMask(width)) : left >> (right & shiftMask(width));
  case Op::Negate: return -left;
  case Op::Complement: return ~left;
  case Op::Equal: return left == right;
  case Op::NotEqual: return left != right;
  case Op::Less: return isSigned ? signedLeft < signedRight : left < right;
  default: return isSigned ? signedLeft <= signedRight : left <= right;
  }
}

inline uint64_t convertInteger(uint64_t bits, ir::Type from, ir::Type to) {
  return truncated(from.isSigned && from.bits > 1 ? signExtended(bits, from.bits) : bits, to.bits);
}

inline bool isPlainNumber(const Value& value) {
  return !value.expr && !value.object && !value.indeterminate && !value.isUnset;
}

/// Carries out a node that needs nothing but integers in registers. False, having done nothing, for
/// any other.
inline bool computeConcretely(const ir::Node& node, Value* registers) {
  using ir::Op;
  if (node.type.kind != ir::Type::Integer || node.type.bits > 64 || node.result == ir::none)
    return false;
  uint64_t bits = 0;
  if (node.op == Op::Constant) {
    bits = truncated(node.constant, node.type.bits);
  } else if (node.op == Op::Convert) {
    if (node.from.kind != ir::Type::Integer || !isPlainNumber(registers[node.a])) return false;
    bits = convertInteger(registers[node.a].bits, node.from, node.type);
  } else {
    if (node.op < Op::Add || node.op > Op::LessEqual || node.op == Op::Divide ||
        node.op == Op::Remainder)
      return false;
    const Value& left = registers[node.a];
    const Value& right =
        node.op == Op::Negate || node.op == Op::Complement ? left : registers[node.b];
    if (!isPlainNumber(left) || !isPlainNumber(right)) return false;
    bits = truncated(operateOnIntegers(node, left.bits, right.bits), node.type.bits);
  }
  registers[node.result] = {bits};
  return true;
}

} // namespace breakpath::interp
