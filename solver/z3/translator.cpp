#include "solver/z3/translator.h"

#include "solver/terms/semantics.h"
#include "solver/terms/walk.h"

namespace breakpath::solver {

z3::expr numeral(z3::context& z3, Bits value, unsigned width) {
  if (width <= 64) return z3.bv_val(static_cast<uint64_t>(value), width);
  return z3::concat(numeral(z3, value >> 64, width - 64), numeral(z3, value, 64));
}

Bits Translator::valueIn(const z3::model& model, Expr variable) {
  const z3::expr term = translate(variable);
  const unsigned width = variable.width();
  if (width == 1) return model.eval(term, true).is_true() ? 1 : 0;
  const auto read = [&](const z3::expr& part) {
    return model.eval(part, true).get_numeral_uint64();
  };
  if (width <= 64) return read(term);
  return Bits{read(term.extract(width - 1, 64))} << 64 | read(term.extract(63, 0));
}

z3::expr Translator::translate(Expr expr) {
  walk(
      expr, [&](Expr part) { return terms_.contains(part); },
      [&](Expr part) { terms_.emplace(part, build(part)); });
  return terms_.at(expr);
}

z3::expr Translator::word(Expr translated) {
  const z3::expr& term = terms_.at(translated);
  return term.is_bool() ? z3::ite(term, z3_.bv_val(1, 1), z3_.bv_val(0, 1)) : term;
}

z3::expr Translator::build(Expr expr) {
  const auto operand = [&](size_t index) { return terms_.at(expr.operand(index)); };
  if (expr.op() == Op::Variable) {
    return z3_.constant(z3_.int_symbol(static_cast<int>(expr.variable())),
                        expr.width() == 1 ? z3_.bool_sort() : z3_.bv_sort(expr.width()));
  }
  if (expr.op() == Op::IfThenElse) return z3::ite(operand(0), operand(1), operand(2));
  if (expr.width() != 1) return buildWord(expr);
  switch (expr.op()) {
  case Op::Constant: return z3_.bool_val(expr.isTrue());
  case Op::Not: return !operand(0);
  case Op::And: return operand(0) && operand(1);
  case Op::Or: return operand(0) || operand(1);
  case Op::Xor: return !(operand(0) == operand(1));
  case Op::Equal: return operand(0) == operand(1);
  default: break;
  }
  const z3::expr result = buildWord(expr);
  return result.is_bool() ? result : result == z3_.bv_val(1, 1);
}

z3::expr Translator::buildWord(Expr expr) {
  if (expr.isConstant()) return numeral(z3_, expr.value(), expr.width());
  const z3::expr a = word(expr.operand(0));
  const z3::expr b = word(expr.operands().back());
  if (isFloatOperation(expr.op())) return translateFloat(expr, a, b);
  switch (expr.op()) {
  case Op::Not: return ~a;
  case Op::Negate: return -a;
  case Op::Add: return a + b;
  case Op::Subtract: return a - b;
  case Op::Multiply: return a * b;
  case Op::UDivide: return z3::udiv(a, b);
  case Op::SDivide: return a / b;
  case Op::URemainder: return z3::urem(a, b);
  case Op::SRemainder: return z3::srem(a, b);
  case Op::And: return a & b;
  case Op::Or: return a | b;
  case Op::Xor: return a ^ b;
  case Op::ShiftLeft: return z3::shl(a, b);
  case Op::UShiftRight: return z3::lshr(a, b);
  case Op::SShiftRight: return z3::ashr(a, b);
  case Op::ULess: return z3::ult(a, b);
  case Op::SLess: return a < b;
  case Op::ZeroExtend: return z3::zext(a, expr.width() - expr.operand(0).width());
  case Op::SignExtend: return z3::sext(a, expr.width() - expr.operand(0).width());
  case Op::Extract: return a.extract(expr.lowBit() + expr.width() - 1, expr.lowBit());
  case Op::Concat: return z3::concat(a, b);
  default: throw std::logic_error("an operation that no Context builds");
  }
}

} // namespace breakpath::solver
