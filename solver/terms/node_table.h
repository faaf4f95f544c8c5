// Owns the nodes, and sees to it that there is only one of each.
#pragma once

#include "solver/expr.h"

#include <deque>
#include <vector>

namespace breakpath::solver {

class NodeTable {
public:
  Expr constant(Bits value, unsigned width);
  Expr newVariable(VariableId variable, unsigned width);
  /// The node as it is asked for, or a constant if its bounds leave it one value.
  Expr operation(Op op, unsigned width, std::array<Expr, 3> operands, unsigned lowBit = 0);

private:
  const Node*& slotFor(const Node& wanted);
  Expr add(const Node& node, const Node*& slot);

  std::deque<Node> nodes_;
  /// Open addressing, at most half full.
  std::vector<const Node*> slots_ = std::vector<const Node*>(1024);
};

} // namespace breakpath::solver
