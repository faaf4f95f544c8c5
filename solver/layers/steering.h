// Guesses how to change variables so that an expression takes a wanted value, by undoing its
// operations from the top down. The guess is right for a word made of distinct variables, and may
// be wrong for anything else, so callers evaluate the result.
#pragma once

#include "solver/model.h"

namespace breakpath::solver {

class Steering {
public:
  /// Makes the choices that follow the same as after the last restart. A bold one also tries values
  /// far from the boundary of a comparison.
  void restart(bool isBold);
  uint64_t random(uint64_t limit);

  /// Reads `from`, and writes its guesses to `to`.
  void steer(Expr expr, Bits wanted, const Model& from, Model& to);

  Evaluator evaluate;

private:
  struct Goal {
    Expr expr;
    Bits value;
  };
  /// A binary operation, with the operand that was picked to change.
  struct Move {
    Expr changing;
    Expr other;
    bool isLeft;
    Bits present;
    Bits otherValue;
  };

  Bits valueOf(Expr expr) { return evaluate(expr, *from_); }
  void want(Expr expr, Bits value);
  void undo(Expr expr, Bits wanted);
  void undoChoice(Expr expr, Bits wanted);
  void undoBinary(Expr expr, Bits wanted);
  void undoSum(Op op, const Move& move, Bits wanted);
  void undoComparison(Op op, const Move& move, bool wanted);
  void undoFloat(Op op, const Move& move, Bits wanted);
  Bits randomBits();

  const Model* from_ = nullptr;
  std::vector<Goal> goals_;
  uint64_t state_ = 0;
  bool isBold_ = false;
};

} // namespace breakpath::solver
