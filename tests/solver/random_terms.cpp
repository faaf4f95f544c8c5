#include "tests/solver/random_terms.h"

#include <algorithm>

namespace breakpath::solver {

RandomTerms::RandomTerms(Context& context, z3::context& z3, unsigned seed,
                         const std::vector<unsigned>& widths)
    : context_(context), z3_(z3), random_(seed), widest_(std::ranges::max(widths)) {
  for (const unsigned width : widths) {
    const std::string name = "v" + std::to_string(variables_.size());
    variables_.push_back({context.variable(name, width), z3.bv_const(name.c_str(), width)});
  }
}

Bits RandomTerms::value(unsigned width) {
  const Bits power = Bits{1} << below(width);
  const Bits choices[] = {below(4),
                          below(300),
                          -Bits{below(4)},
                          -Bits{below(300)},
                          power,
                          power - 1,
                          -power,
                          (Bits{1} << (width - 1)) + below(3) - 1,
                          Bits{random_()} << 64 | random_()};
  return choices[below(std::size(choices))] & lowBits(width);
}

unsigned RandomTerms::someWidth() {
  const unsigned widths[] = {1, 3, 8, 8, 8, 16, 32, 32, 64, 128};
  return std::min(widths[below(std::size(widths))], widest_);
}

Term RandomTerms::constant(Bits value, unsigned width) {
  const z3::expr whole = z3::concat(z3_.bv_val(static_cast<uint64_t>(value >> 64), 64),
                                    z3_.bv_val(static_cast<uint64_t>(value), 64));
  return {context_.constant(value, width), whole.extract(width - 1, 0).simplify()};
}

Term RandomTerms::leaf(unsigned width) {
  // Many rules need the same subexpression twice.
  if (!earlier_.empty() && below(3) == 0) return resized(earlier_[below(earlier_.size())], width);
  if (below(5) == 0) return constant(value(width), width);
  return resized(variables_[below(variables_.size())], width);
}

Term RandomTerms::resized(const Term& term, unsigned width) {
  const unsigned from = term.expr.width();
  if (from >= width) {
    const unsigned low = below(2) == 0 ? 0 : below(from - width + 1);
    return {context_.extract(term.expr, low, width), term.plain.extract(low + width - 1, low)};
  }
  if (below(2) == 0)
    return {context_.convert(Op::ZeroExtend, term.expr, width), z3::zext(term.plain, width - from)};
  return {context_.convert(Op::SignExtend, term.expr, width), z3::sext(term.plain, width - from)};
}

Term RandomTerms::binary(Op op, const Term& left, const Term& right) {
  using Make = Z3_ast (*)(Z3_context, Z3_ast, Z3_ast);
  static const std::unordered_map<Op, Make> makers = {{Op::Add, Z3_mk_bvadd},
                                                      {Op::Subtract, Z3_mk_bvsub},
                                                      {Op::Multiply, Z3_mk_bvmul},
                                                      {Op::UDivide, Z3_mk_bvudiv},
                                                      {Op::SDivide, Z3_mk_bvsdiv},
                                                      {Op::URemainder, Z3_mk_bvurem},
                                                      {Op::SRemainder, Z3_mk_bvsrem},
                                                      {Op::And, Z3_mk_bvand},
                                                      {Op::Or, Z3_mk_bvor},
                                                      {Op::Xor, Z3_mk_bvxor},
                                                      {Op::ShiftLeft, Z3_mk_bvshl},
                                                      {Op::UShiftRight, Z3_mk_bvlshr},
                                                      {Op::SShiftRight, Z3_mk_bvashr},
                                                      {Op::Equal, Z3_mk_eq},
                                                      {Op::ULess, Z3_mk_bvult},
                                                      {Op::ULessEqual, Z3_mk_bvule},
                                                      {Op::SLess, Z3_mk_bvslt},
                                                      {Op::SLessEqual, Z3_mk_bvsle}};
  const z3::expr plain(z3_, makers.at(op)(z3_, left.plain, right.plain));
  return {context_.binary(op, left.expr, right.expr),
          plain.is_bool() ? z3::ite(plain, z3_.bv_val(1, 1), z3_.bv_val(0, 1)) : plain};
}

Term RandomTerms::comparison(unsigned width, unsigned depth) {
  const auto op = static_cast<Op>(static_cast<unsigned>(Op::Equal) + below(5));
  const Term left = term(width, depth);
  const Term right = below(2) == 0 ? constant(value(width), width) : term(width, depth);
  Term result = below(2) == 0 ? binary(op, left, right) : binary(op, right, left);
  if (below(3) != 0) return result;
  return {context_.unary(Op::Not, result.expr), ~result.plain};
}

/// Cut in two and put together again.
Term RandomTerms::reloaded(const Term& term) {
  const unsigned width = term.expr.width();
  const unsigned cut = 1 + below(width - 1);
  const Expr high = context_.extract(term.expr, cut, width - cut);
  return {context_.concat(high, context_.extract(term.expr, 0, cut)), term.plain};
}

Term RandomTerms::compound(unsigned width, unsigned depth) {
  const unsigned kind = below(width == 1 ? 14 : 12);
  if (kind >= 12) return comparison(someWidth(), depth);
  if (kind < 2) return resized(term(someWidth(), depth), width);
  if (kind == 2 && width > 1) {
    const unsigned cut = 1 + below(width - 1);
    const Term high = term(width - cut, depth);
    const Term low = term(cut, depth);
    return {context_.concat(high.expr, low.expr), z3::concat(high.plain, low.plain)};
  }
  const Term first = kind == 3 ? constant(value(width), width) : term(width, depth);
  if (kind == 5 && width > 1) return reloaded(first);
  if (kind == 6 && below(2) == 0) return {context_.unary(Op::Not, first.expr), ~first.plain};
  if (kind == 6) return {context_.unary(Op::Negate, first.expr), -first.plain};
  const Term second = below(2) == 0 ? constant(value(width), width) : term(width, depth);
  if (kind <= 4) {
    const Term condition = term(1, depth);
    return {context_.ifThenElse(condition.expr, first.expr, second.expr),
            z3::ite(condition.plain == 1, first.plain, second.plain)};
  }
  const unsigned choice = below(kind == 7 ? 3 : 13);
  return binary(static_cast<Op>(static_cast<unsigned>(Op::Add) + choice), first, second);
}

Term RandomTerms::term(unsigned width, unsigned depth) {
  if (depth == 0 || below(8) == 0) return leaf(width);
  Term result = compound(width, depth - 1);
  if (earlier_.size() == 4) earlier_.erase(earlier_.begin());
  earlier_.push_back(result);
  return result;
}

Model RandomTerms::model() {
  Model model;
  for (const Term& variable : variables_)
    model.set(variable.expr.variable(), value(variable.expr.width()));
  return model;
}

Bits RandomTerms::plainValue(const z3::expr& plain, const Model& model) {
  z3::model values(z3_);
  for (const Term& variable : variables_) {
    z3::func_decl name = variable.plain.decl();
    z3::expr value = constant(model[variable.expr.variable()], variable.expr.width()).plain;
    values.add_const_interp(name, value);
  }
  Bits result = 0;
  for (const char digit : values.eval(plain, true).get_decimal_string(0))
    result = result * 10 + (digit - '0');
  return result;
}

} // namespace breakpath::solver
