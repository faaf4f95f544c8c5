// A layer finds tighter bounds on copies of nodes, whose operands are such copies too. The nodes
// of the Context keep the bounds that hold for every input.
#pragma once

#include "solver/terms/bounds.h"
#include "solver/terms/semantics.h"

#include <algorithm>

namespace breakpath::solver {

/// Works out the bounds of a copy of `original` from the operands that the copy has.
inline void inferBoundsOfCopy(Node& copy, Expr original) {
  const std::span<const Expr> operands = Expr(&copy).operands();
  if (!std::ranges::all_of(operands, &Expr::isConstant)) return inferBounds(copy);
  std::array<Bits, 3> values{};
  std::ranges::transform(operands, values.begin(), &Expr::value);
  copy.values = {applyNode(original, values), 0};
}

/// Makes a copy that has only one value left a constant.
inline void foldIfSettled(Node& copy) {
  if (copy.values.span != 0) return;
  copy.op = Op::Constant;
  copy.possibleOnes = copy.values.start;
}

} // namespace breakpath::solver
