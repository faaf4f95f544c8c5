#include "solver/terms/simplifier.h"

#include "solver/terms/semantics.h"

namespace breakpath::solver {

Expr Simplifier::invert(Expr operand) {
  const unsigned width = operand.width();
  if (operand.op() == Op::Not) return operand.operand(0);
  if (operand.isConstant() || isChoice(operand))
    return mapLeaves(operand, [&](Expr leaf) { return constant(~leaf.value(), width); });
  return nodes_.operation(Op::Not, width, {operand});
}

Expr Simplifier::negate(Expr operand) {
  return binary(Op::Subtract, constant(0, operand.width()), operand);
}

Expr Simplifier::binary(Op op, Expr left, Expr right) {
  const unsigned width = isComparison(op) ? 1 : left.width();
  if (left.isConstant() && right.isConstant())
    return constant(applyBinary(op, left.value(), right.value(), left.width()), width);
  if (op == Op::ULessEqual) return invert(binary(Op::ULess, right, left));
  if (op == Op::SLessEqual) return invert(binary(Op::SLess, right, left));
  if (isCommutative(op) && !right.isConstant() && (left.isConstant() || left.id() > right.id()))
    std::swap(left, right);
  if (const Nesting nesting(*this); !nesting.isTooDeep()) {
    if (const Expr result = distributeOverChoice(op, left, right)) return result;
    if (const Expr result = rewriteBinary(op, left, right)) return result;
  }
  return nodes_.operation(op, width, {left, right});
}

Expr Simplifier::rewriteBinary(Op op, Expr left, Expr right) {
  switch (op) {
  case Op::Add:
  case Op::Subtract: return addOrSubtract(op, left, right);
  case Op::Multiply: return multiply(left, right);
  case Op::UDivide:
  case Op::SDivide:
  case Op::URemainder:
  case Op::SRemainder: return divide(op, left, right);
  case Op::And:
  case Op::Or:
  case Op::Xor: return bitwise(op, left, right);
  case Op::ShiftLeft:
  case Op::UShiftRight:
  case Op::SShiftRight: return shift(op, left, right);
  case Op::Equal: return equal(left, right);
  case Op::ULess:
  case Op::SLess: return less(op, left, right);
  default: return {};
  }
}

Expr Simplifier::distributeOverChoice(Op op, Expr left, Expr right) {
  // A comparison or a mask makes leaves alike, so it pays on a whole tree.
  const bool collapses = isComparison(op) || op == Op::And;
  const auto isWorthIt = [&](Expr tree) {
    return isChoice(tree) || (collapses && tree.node().constantLeaves != 0);
  };
  if (right.isConstant() && isWorthIt(left))
    return mapLeaves(left, [&](Expr leaf) { return binary(op, leaf, right); });
  if (left.isConstant() && isWorthIt(right))
    return mapLeaves(right, [&](Expr leaf) { return binary(op, left, leaf); });
  if (!isChoice(left) || !isChoice(right) || left.operand(0) != right.operand(0)) return {};
  const Expr then = binary(op, left.operand(1), right.operand(1));
  return ifThenElse(left.operand(0), then, binary(op, left.operand(2), right.operand(2)));
}

Expr Simplifier::convert(Op op, Expr operand, unsigned width) {
  const unsigned from = operand.width();
  if (from == width && (isExtension(op) || op == Op::FloatToFloat)) return operand;
  const auto fold = [&](Bits value) {
    return constant(applyConversion(op, value, from, width), width);
  };
  if (operand.node().constantLeaves != 0)
    return mapLeaves(operand, [&](Expr leaf) { return fold(leaf.value()); });
  if (from == 1) {
    const Expr then = fold(1);
    return ifThenElse(operand, then, fold(0));
  }
  if (const Nesting nesting(*this); !nesting.isTooDeep() && isExtension(op))
    if (const Expr result = extend(op, operand, width)) return result;
  return nodes_.operation(op, width, {operand});
}

Expr Simplifier::resize(Expr operand, unsigned width, Op extension) {
  return width <= operand.width() ? extract(operand, 0, width) : convert(extension, operand, width);
}

Expr Simplifier::ifThenElse(Expr condition, Expr then, Expr otherwise) {
  if (condition.isConstant()) return condition.isTrue() ? then : otherwise;
  if (condition.op() == Op::Not) {
    condition = condition.operand(0);
    std::swap(then, otherwise);
  }
  if (then.op() == Op::IfThenElse && then.operand(0) == condition) then = then.operand(1);
  if (otherwise.op() == Op::IfThenElse && otherwise.operand(0) == condition)
    otherwise = otherwise.operand(2);
  if (then == otherwise) return then;
  if (const Nesting nesting(*this); !nesting.isTooDeep())
    if (const Expr result = rewriteChoice(condition, then, otherwise)) return result;
  return nodes_.operation(Op::IfThenElse, then.width(), {condition, then, otherwise});
}

Expr Simplifier::rewriteChoice(Expr condition, Expr then, Expr otherwise) {
  if (then.width() != 1) return {};
  if (then.isTrue() || then == condition) return binary(Op::Or, condition, otherwise);
  if (then.isFalse()) return binary(Op::And, invert(condition), otherwise);
  if (otherwise.isTrue()) return binary(Op::Or, invert(condition), then);
  if (otherwise.isFalse() || otherwise == condition) return binary(Op::And, condition, then);
  return {};
}

} // namespace breakpath::solver
