// Conditions as the clauses of one CaDiCaL solver. Only the gates that a condition needs become
// clauses, and these and all that is learned from them serve later problems.
#pragma once

#include "solver/sat/gates.h"
#include "solver/solver.h"
#include "solver/terms/circuits.h"

#include <optional>
#include <unordered_map>

namespace breakpath::solver {

class Clauses {
public:
  /// `givesUp` is asked now and then while the solver works.
  explicit Clauses(std::function<bool()> givesUp);
  ~Clauses();

  /// Builds the circuit of a condition without floats. False if there would be over `mostGates`.
  bool build(Expr condition, size_t mostGates);
  /// How many gates have been built for `expr` itself, and for all.
  size_t gatesOf(Expr expr) const;
  size_t gates() const { return gates_.size(); }

  /// Whether these conditions, which were built, can all hold. Nothing if that is not known.
  std::optional<bool> check(std::span<const Expr> conditions, int mostConflicts);
  /// After a check that succeeded. Bits that it did not need are those of `usual`.
  Bits valueOf(Expr variable, Bits usual);
  /// After a check that failed: whether the proof used this condition.
  bool isInCore(Expr condition);

private:
  struct Engine;
  using Word = Circuits<Gates>::Word;
  struct Built {
    Word word;
    size_t gates = 0;
  };

  Word wordOf(Expr expr);
  int literalOf(Gates::Bit bit);
  void addClausesFor(uint32_t root);
  void define(uint32_t gate);

  std::unique_ptr<Engine> engine_;
  Gates gates_;
  std::unordered_map<Expr, Built> built_;
  /// The solver's variable for each gate, or zero.
  std::vector<int> variables_{1};
  int lastVariable_ = 1;
};

} // namespace breakpath::solver
