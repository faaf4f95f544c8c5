#include "solver/terms/tape.h"

namespace breakpath::solver {

bool Tape::record(std::span<const Expr> roots, size_t limit, Expr leaf) {
  steps_.clear();
  if (leaf) {
    positions_[leaf.id()] = 0;
    steps_.push_back({leaf});
  }
  const auto isDone = [&](Expr expr) { return steps_.size() > limit || contains(expr); };
  for (const Expr root : roots) {
    walk(root, isDone, [&](Expr expr) {
      Step step{expr};
      for (size_t i = 0; i < expr.operands().size(); ++i)
        step.operands[i] = positionOf(expr.operand(i));
      positions_[expr.id()] = steps_.size();
      steps_.push_back(step);
    });
  }
  return steps_.size() <= limit;
}

} // namespace breakpath::solver
