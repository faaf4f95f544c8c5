#include "interp/semantics/values/arithmetic.h"

#include "interp/semantics/context/checks.h"
#include "interp/semantics/values/concrete.h"
#include "interp/semantics/values/objects.h"
#include "interp/semantics/values/provenance.h"

namespace breakpath::interp {
namespace {

using Formula = solver::Op;
using ir::Op;

Term floatFormula(Op op, Term left, Term right) {
  switch (op) {
  case Op::Add: return left.apply(Formula::FloatAdd, right);
  case Op::Subtract: return left.apply(Formula::FloatSubtract, right);
  case Op::Multiply: return left.apply(Formula::FloatMultiply, right);
  case Op::Divide: return left.apply(Formula::FloatDivide, right);
  case Op::Negate: return left ^ left.like(Bits{1} << (left.width() - 1));
  case Op::Equal: return left.apply(Formula::FloatEqual, right);
  case Op::NotEqual: return !left.apply(Formula::FloatEqual, right);
  case Op::Less: return left.apply(Formula::FloatLess, right);
  default: return left.apply(Formula::FloatLessEqual, right);
  }
}

/// x86 converts only to signed integers of 32 and 64 bits, and compilers build the rest on those.
Term floatToInteger(Term operand, ir::Type to) {
  if (to.bits < 32 || (to.bits == 32 && !to.isSigned))
    return operand.convert(Formula::FloatToSigned, to.bits < 32 ? 32 : 64).resize(to.bits);
  const Term direct = operand.convert(Formula::FloatToSigned, to.bits);
  if (to.isSigned) return direct;
  const Term topBit = direct.like(Bits{1} << (to.bits - 1));
  const Term half = topBit.convert(Formula::UnsignedToFloat, operand.width());
  const Term rest = operand.apply(Formula::FloatSubtract, half);
  return half.apply(Formula::FloatLessEqual, operand)
      .choose(rest.convert(Formula::FloatToSigned, to.bits) ^ topBit, direct);
}

/// Whether the current node is that of an assignment such as `bits[i] &= mask`, which clears a few.
bool clearsInPlace(ExecutionContext& path, uint64_t mask) {
  const Frame& frame = path.frame();
  const ir::Node* store = &frame.node() + 1;
  while (store->op == Op::Convert) ++store;
  const int cleared = std::popcount(truncated(~mask, store->type.bits));
  if (cleared == 0 || cleared >= store->type.bits / 2) return false;
  const ir::Node* first = &frame.function().nodes[path.program.statements[frame.statement].begin];
  return std::any_of(first, &frame.node(), [&](const ir::Node& load) {
    return (store->op == Op::Store && load.op == Op::Load && load.a == store->a) ||
           (store->op == Op::StoreLocal && load.op == Op::LoadLocal && load.local == store->local);
  });
}

/// Bits are set and cleared one by one in words that start out unset, so that gives a value.
void carryUnset(ExecutionContext& path, const ir::Node& node, const Value& left, const Value& right,
                Value& result) {
  const Value& other = left.isUnset ? right : left;
  const bool isMask =
      node.op == Op::Or || (node.op == Op::And && (other.expr || other.bits == 0 ||
                                                   std::popcount(other.bits) > node.type.bits / 2 ||
                                                   clearsInPlace(path, other.bits)));
  const bool isZero = node.op == Op::Multiply && !other.expr && other.bits == 0;
  if (!other.isUnset && (isMask || isZero))
    result.indeterminate = other.indeterminate;
  else
    markUnset(path, result, path.isUnset(left) || path.isUnset(right));
}

Term divisionOverflows(Term dividend, Term divisor) {
  return dividend == dividend.like(Bits{1} << (dividend.width() - 1)) &&
         divisor == divisor.like(~Bits{0});
}

void checkDivision(ExecutionContext& path, const ir::Node& node, const Value& left,
                   const Value& right) {
  const unsigned width = node.type.bits;
  path.relyOn(right);
  if (!right.expr && right.bits != 0 && right.bits != truncated(~uint64_t{0}, width)) return;
  path.noteOperands();
  const Term divisor = path.term(right, width);
  checkFatal(path, BugKind::DivisionByZero, dividesByZero(divisor), "the divisor is zero");
  // A wider division is a library call, which does not trap.
  if (node.type.isSigned && width <= 64)
    checkFatal(path, BugKind::DivisionOverflow, divisionOverflows(path.term(left, width), divisor),
               "the least integer is divided by -1");
}

} // namespace

void markUnset(ExecutionContext& path, Value& result, Term when) {
  // A constant has no formula by which to know the inputs that leave it unset.
  result.isUnset = result.isSymbolic() ? !when.isFalse() : path.branch(when);
  if (result.isUnset && result.isSymbolic()) path.unsetWhen()[result.expr] = when.expr();
}

Term operationFormula(const ir::Node& node, Term left, Term right) {
  if (node.type.kind == ir::Type::Float) return floatFormula(node.op, left, right);
  const auto bySign = [&](Formula ifSigned, Formula ifUnsigned, Term operand) {
    return left.apply(node.type.isSigned ? ifSigned : ifUnsigned, operand);
  };
  switch (node.op) {
  case Op::Add: return left + right;
  case Op::Subtract: return left - right;
  case Op::Multiply: return left * right;
  case Op::Divide: return bySign(Formula::SDivide, Formula::UDivide, right);
  case Op::Remainder: return bySign(Formula::SRemainder, Formula::URemainder, right);
  case Op::And: return left & right;
  case Op::Or: return left | right;
  case Op::Xor: return left ^ right;
  case Op::ShiftLeft: return left << (right & shiftMask(left.width()));
  case Op::ShiftRight:
    return bySign(Formula::SShiftRight, Formula::UShiftRight, right & shiftMask(left.width()));
  case Op::Negate: return -left;
  case Op::Complement: return ~left;
  case Op::Equal: return left == right;
  case Op::NotEqual: return left != right;
  case Op::Less: return bySign(Formula::SLess, Formula::ULess, right);
  default: return bySign(Formula::SLessEqual, Formula::ULessEqual, right);
  }
}

Term conversionFormula(Term operand, ir::Type from, ir::Type to) {
  if (from.kind != ir::Type::Float && to.kind != ir::Type::Float)
    return operand.resize(to.bits, from.isSigned && from.bits > 1);
  if (to.kind != ir::Type::Float) return floatToInteger(operand, to);
  if (from.kind == ir::Type::Float)
    return from.bits == to.bits ? operand : operand.convert(Formula::FloatToFloat, to.bits);
  return operand.convert(from.isSigned ? Formula::SignedToFloat : Formula::UnsignedToFloat,
                         to.bits);
}

Term dividesByZero(Term divisor) { return divisor == 0; }

Value operate(ExecutionContext& path, const ir::Node& node, const Value& left, const Value& right) {
  const bool isFloat = node.type.kind == ir::Type::Float;
  if (!isFloat && (node.op == Op::Divide || node.op == Op::Remainder))
    checkDivision(path, node, left, right);
  const unsigned width = node.type.bits;
  Value result;
  if (left.expr || right.expr || isFloat)
    result =
        Value::of(operationFormula(node, path.term(left, width), path.term(right, width)).expr());
  else
    result.bits = truncated(operateOnIntegers(node, left.bits, right.bits), width);
  result.indeterminate = left.indeterminate || right.indeterminate;
  if (left.isUnset || right.isUnset) [[unlikely]]
    carryUnset(path, node, left, right, result);
  return result;
}

Value convert(ExecutionContext& path, const Value& operand, ir::Type from, ir::Type to) {
  if (from.kind == ir::Type::Pointer && to.kind == ir::Type::Pointer) return operand;
  Value result = from.kind == ir::Type::Pointer ? expose(path, operand)
                 : operand.object               ? addressOf(path, operand)
                                                : operand;
  const bool indeterminate = result.indeterminate;
  if (result.expr || to.bits > 64 || from.kind == ir::Type::Float || to.kind == ir::Type::Float)
    result = Value::of(conversionFormula(path.term(result, from.bits), from, to).expr());
  else
    result.bits = convertInteger(result.bits, from, to);
  result.indeterminate = indeterminate;
  if (operand.isUnset) markUnset(path, result, path.isUnset(operand));
  return to.kind == ir::Type::Pointer && !result.isUnset ? attributeNumber(path, result) : result;
}

} // namespace breakpath::interp
