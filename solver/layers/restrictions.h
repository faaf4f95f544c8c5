// Reads each condition as "this term has one of these values", which says exactly what the
// condition says. The term is the variable itself for any condition on one byte, the word that is
// compared with a constant, or at worst the condition as a whole.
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
  std::optional<Restriction> byEnumeration(Expr condition);

  IdTable<const Restriction*> known_;
  std::deque<Restriction> storage_;
  Tape tape_;
};

} // namespace breakpath::solver
