// Random expressions, each built twice: through the Context, which simplifies, and as a plain Z3
// term, which shares no code with the product.
#pragma once

#include "solver/model.h"

#include <random>
#include <vector>
#include <z3++.h>

namespace breakpath::solver {

struct Term {
  Expr expr;
  z3::expr plain;
};

class RandomTerms {
public:
  /// Variables have the given widths, and nothing is wider than they are.
  RandomTerms(Context& context, z3::context& z3, unsigned seed,
              const std::vector<unsigned>& widths);

  unsigned below(size_t limit) { return random_() % limit; }
  /// Favours the values at which rules change.
  Bits value(unsigned width);
  Term term(unsigned width, unsigned depth);
  Term comparison(unsigned width, unsigned depth);
  Model model();
  /// What Z3 makes of a plain term under `model`.
  Bits plainValue(const z3::expr& plain, const Model& model);

  const std::vector<Term>& variables() const { return variables_; }

private:
  Term constant(Bits value, unsigned width);
  Term leaf(unsigned width);
  Term resized(const Term& term, unsigned width);
  Term binary(Op op, const Term& left, const Term& right);
  Term compound(unsigned width, unsigned depth);
  Term reloaded(const Term& term);
  unsigned someWidth();

  Context& context_;
  z3::context& z3_;
  std::mt19937_64 random_;
  unsigned widest_;
  std::vector<Term> variables_;
  std::vector<Term> earlier_;
};

} // namespace breakpath::solver
