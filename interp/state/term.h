// An expression together with its context, so that formulas read like C:
//
//   Term isDigit = byte >= '0' && byte <= '9';
//
// Comparisons and division are unsigned. A plain number takes the width of the other operand.
#pragma once

#include "solver/expr.h"

#include <optional>

namespace breakpath::interp {

class Term {
public:
  using Op = solver::Op;

  Term(solver::Context& terms, solver::Expr expr) : terms_(&terms), expr_(expr) {}

  solver::Expr expr() const { return expr_; }
  unsigned width() const { return expr_.width(); }
  bool isTrue() const { return expr_.isTrue(); }
  bool isFalse() const { return expr_.isFalse(); }
  std::optional<uint64_t> constant() const {
    return expr_.isConstant() ? std::optional(static_cast<uint64_t>(expr_.value())) : std::nullopt;
  }
  uint64_t least() const { return static_cast<uint64_t>(expr_.range().least); }
  uint64_t greatest() const { return static_cast<uint64_t>(expr_.range().greatest); }

  /// A constant of this width.
  Term like(solver::Bits value) const {
    return with(terms_->constant(value & solver::lowBits(width()), width()));
  }
  Term with(solver::Expr expr) const { return {*terms_, expr}; }
  Term apply(Op op, Term right) const { return with(terms_->binary(op, expr_, right.expr_)); }
  Term convert(Op op, unsigned to) const { return with(terms_->convert(op, expr_, to)); }
  Term extract(unsigned low, unsigned count) const {
    return with(terms_->extract(expr_, low, count));
  }
  /// Truncates or extends.
  Term resize(unsigned to, bool isSigned = false) const {
    if (to == width()) return *this;
    return to < width() ? extract(0, to) : convert(isSigned ? Op::SignExtend : Op::ZeroExtend, to);
  }
  Term above(Term low) const { return with(terms_->concat(expr_, low.expr_)); }
  Term isNegative() const { return apply(Op::SLess, like(0)); }
  /// Of a condition.
  Term choose(Term then, Term otherwise) const {
    return with(terms_->ifThenElse(expr_, then.expr_, otherwise.expr_));
  }

  Term operator!() const { return with(terms_->unary(Op::Not, expr_)); }
  Term operator~() const { return !*this; }
  Term operator-() const { return with(terms_->unary(Op::Negate, expr_)); }
  Term operator&&(Term right) const { return apply(Op::And, right); }
  Term operator||(Term right) const { return apply(Op::Or, right); }

#define BREAKPATH_TERM_OPERATOR(symbol, formula)                                                   \
  Term operator symbol(Term right) const { return formula; }                                       \
  Term operator symbol(uint64_t right) const { return operator symbol(like(right)); }
  BREAKPATH_TERM_OPERATOR(+, apply(Op::Add, right))
  BREAKPATH_TERM_OPERATOR(-, apply(Op::Subtract, right))
  BREAKPATH_TERM_OPERATOR(*, apply(Op::Multiply, right))
  BREAKPATH_TERM_OPERATOR(/, apply(Op::UDivide, right))
  BREAKPATH_TERM_OPERATOR(&, apply(Op::And, right))
  BREAKPATH_TERM_OPERATOR(|, apply(Op::Or, right))
  BREAKPATH_TERM_OPERATOR(^, apply(Op::Xor, right))
  BREAKPATH_TERM_OPERATOR(<<, apply(Op::ShiftLeft, right))
  BREAKPATH_TERM_OPERATOR(>>, apply(Op::UShiftRight, right))
  BREAKPATH_TERM_OPERATOR(==, apply(Op::Equal, right))
  BREAKPATH_TERM_OPERATOR(!=, !apply(Op::Equal, right))
  BREAKPATH_TERM_OPERATOR(<, apply(Op::ULess, right))
  BREAKPATH_TERM_OPERATOR(<=, apply(Op::ULessEqual, right))
  BREAKPATH_TERM_OPERATOR(>, right.apply(Op::ULess, *this))
  BREAKPATH_TERM_OPERATOR(>=, right.apply(Op::ULessEqual, *this))
#undef BREAKPATH_TERM_OPERATOR

private:
  solver::Context* terms_;
  solver::Expr expr_;
};

inline Term lesserOf(Term left, Term right) { return (left < right).choose(left, right); }

} // namespace breakpath::interp
