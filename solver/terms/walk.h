// Expressions can be far deeper than the call stack, so they are walked with a stack of their own.
#pragma once

#include "solver/expr.h"

#include <vector>

namespace breakpath::solver {

/// Calls `visit` on each expression below and including `root` that is not yet done, operands
/// first and from left to right. `visit` must make `isDone` true of its argument.
template <typename IsDone, typename Visit>
void walk(Expr root, IsDone isDone, Visit visit) {
  if (isDone(root)) return;
  std::vector<Expr> pending;
  pending.reserve(32);
  pending.push_back(root);
  while (!pending.empty()) {
    const Expr top = pending.back();
    const size_t before = pending.size();
    for (const Expr operand : top.operands()) {
      if (isDone(operand)) continue;
      pending.push_back(operand);
      break;
    }
    if (pending.size() != before) continue;
    pending.pop_back();
    visit(top);
  }
}

/// A value for each expression or variable id, which starts as `Value{}`.
template <typename Value>
class IdTable {
public:
  /// The reference lasts until a greater id is asked for.
  Value& operator[](uint32_t id) {
    if (id >= values_.size()) values_.resize(size_t{id} + id / 2 + 64);
    return values_[id];
  }

private:
  std::vector<Value> values_;
};

} // namespace breakpath::solver
