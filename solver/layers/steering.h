// Guesses how to change variables so that an expression takes a wanted value, by undoing its
// operations from the top down. The guess is right for a word made of distinct variables, and may
// be wrong for anything else, so callers evaluate the result.
#pragma once

#include "solver/model.h"
#include "solver/terms/walk.h"

namespace breakpath::solver {

class Steering {
public:
  explicit Steering(Evaluator& evaluate) : evaluate_(evaluate) {}

  /// Makes the choices that follow the same as after the last restart. A bold one also tries values
  /// far from the boundary of a comparison.
  void restart(bool isBold);
  uint64_t random(uint64_t limit);

  /// Reads `from`, and writes its guesses to `to`.
  void steer(Expr expr, Bits wanted, const Model& from, Model& to);

private:
  struct Goal {
    Expr expr;
    Bits value;
  };
  struct Wish {
    Bits value = 0;
    uint64_t round = 0;
  };
  /// A binary operation, with the operand that was picked to change.
  struct Move {
    Expr changing;
    Expr other;
    bool isLeft;
    Bits present;
    Bits otherValue;
  };

  Bits valueOf(Expr expr);
  void want(Expr expr, Bits value);
  void undo(Expr expr, Bits wanted);
  void undoChoice(Expr expr, Bits wanted);
  bool changesLeft(Expr expr);
  void undoBinary(Expr expr, Bits wanted);
  void undoSum(Op op, const Move& move, Bits wanted);
  void undoComparison(Op op, const Move& move, bool wanted);
  void undoFloat(Op op, const Move& move, Bits wanted);
  Bits randomBits();

  Evaluator& evaluate_;
  const Model* from_ = nullptr;
  IdTable<Wish> wishes_;
  uint64_t round_ = 0;
  std::vector<Goal> goals_;
  uint64_t state_ = 0;
  /// A choice that could stay is changed once in 2^patience times.
  unsigned patience_ = 1;
  /// The operand of And and Or to change, or 2 to leave all to chance. The rounds of a loop make
  /// conditions of one shape, and guesses that pick the same way in each fit together.
  unsigned leaning_ = 2;
  bool isBold_ = false;
};

} // namespace breakpath::solver
