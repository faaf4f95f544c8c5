// Expressions as Z3's terms. Words of one bit become Booleans, which Z3 handles better.
#pragma once

#include "solver/expr.h"

#include <unordered_map>
#include <z3++.h>

namespace breakpath::solver {

class Translator {
public:
  explicit Translator(z3::context& z3) : z3_(z3) {}

  /// Of an expression of one bit.
  z3::expr condition(Expr expr) { return translate(expr); }
  Bits valueIn(const z3::model& model, Expr variable);

private:
  z3::expr translate(Expr expr);
  z3::expr word(Expr translated);
  z3::expr build(Expr expr);
  z3::expr buildWord(Expr expr);

  z3::context& z3_;
  std::unordered_map<Expr, z3::expr> terms_;
};

z3::expr numeral(z3::context& z3, Bits value, unsigned width);

/// A float operation on the words that hold its operands. `second` is ignored by conversions.
z3::expr translateFloat(Expr expr, const z3::expr& first, const z3::expr& second);

} // namespace breakpath::solver
