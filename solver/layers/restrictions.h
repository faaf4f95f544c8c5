// Reads each condition as "this term has one of these values", which says exactly what the
// condition says. The term is the byte for any condition on one byte, be that a variable or a
// choice between several; the word that is compared with a constant; or at worst the condition as a
// whole.
#pragma once

#include "solver/layers/value_set.h"
#include "solver/terms/tape.h"

#include <deque>
#include <optional>

namespace breakpath::solver {

struct Restriction {
  Expr term;
  ValueSet values;
};

class Restrictions {
public:
  /// The reference lasts as long as this object.
  const Restriction& of(Expr condition);

private:
  Expr soleSourceOf(Expr condition);
  std::optional<Restriction> byEnumeration(Expr condition, Expr byte);

  IdTable<const Restriction*> known_;
  std::deque<Restriction> storage_;
  /// For each expression, the deepest through which all of its variables reach it.
  IdTable<Expr> sources_;
  Tape tape_;
};

} // namespace breakpath::solver
