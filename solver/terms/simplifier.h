// Builds expressions in a normal form, so that what C spells in many ways reaches the layers in
// one:
//
// - a constant is the right operand, and the outermost term of a sum;
// - there is no "less or equal": it is the Not of a "less";
// - a shift left by a constant is a product; a shift right or a low mask is an extended Extract;
// - a Concat nests to the right, and an extended condition is an IfThenElse of constants.
//
// Rules call each other, but only so deep: past that a node is built as it stands. So nothing may
// count on the normal form for its correctness.
#pragma once

#include "solver/terms/node_table.h"

#include <optional>

namespace breakpath::solver {

class Simplifier {
public:
  NodeTable& nodes() { return nodes_; }

  Expr constant(Bits value, unsigned width) { return nodes_.constant(value, width); }
  Expr boolean(bool value) { return constant(value ? 1 : 0, 1); }
  Expr invert(Expr operand);
  Expr negate(Expr operand);
  Expr binary(Op op, Expr left, Expr right);
  Expr convert(Op op, Expr operand, unsigned width);
  Expr extract(Expr operand, unsigned lowBit, unsigned width);
  Expr concat(Expr high, Expr low);
  Expr ifThenElse(Expr condition, Expr then, Expr otherwise);
  Expr lookup(std::span<const Expr> entries, Expr index);

  Expr withConstant(Op op, Expr left, Bits right) {
    return binary(op, left, constant(right, left.width()));
  }
  /// Truncates, or extends with `extension`.
  Expr resize(Expr operand, unsigned width, Op extension = Op::ZeroExtend);

private:
  class Nesting {
  public:
    explicit Nesting(Simplifier& owner) : depth_(++owner.depth_) {}
    ~Nesting() { --depth_; }
    bool isTooDeep() const { return depth_ > 200; }

  private:
    unsigned& depth_;
  };
  class Sum;

  // Each rule gives a null Expr if it does not apply.
  Expr rewriteBinary(Op op, Expr left, Expr right);
  Expr distributeOverChoice(Op op, Expr left, Expr right);
  template <typename Action>
  Expr mapLeaves(Expr tree, Action action) {
    if (tree.isConstant()) return action(tree);
    const Expr then = mapLeaves(tree.operand(1), action);
    return ifThenElse(tree.operand(0), then, mapLeaves(tree.operand(2), action));
  }
  Expr rewriteChoice(Expr condition, Expr then, Expr otherwise);

  // arithmetic.cpp
  Expr addOrSubtract(Op op, Expr left, Expr right);
  Expr multiply(Expr left, Expr right);
  Expr divide(Op op, Expr left, Expr right);
  Expr shift(Op op, Expr left, Expr right);
  std::optional<Bits> constantDifference(Expr left, Expr right);

  // bitwise.cpp
  Expr bitwise(Op op, Expr left, Expr right);
  Expr bitwiseWithConstant(Op op, Expr left, Bits right);
  Expr joinFields(Expr high, Expr low);
  Expr extend(Op op, Expr operand, unsigned width);
  Expr rewriteExtract(Expr operand, unsigned lowBit, unsigned width);
  Expr truncateArithmetic(Expr operand, unsigned width);
  Expr fuse(Expr high, Expr low);

  // comparisons.cpp
  Expr equal(Expr left, Expr right);
  Expr equalToConstant(Expr left, Bits right);
  Expr less(Op op, Expr left, Expr right);
  Expr lessThanConstant(Op op, Expr left, Bits right);
  Expr compareNarrower(Op op, Expr left, Expr right);

  NodeTable nodes_;
  unsigned depth_ = 0;
};

/// An IfThenElse of two constants.
inline bool isChoice(Expr expr) { return expr.node().constantLeaves == 2; }

/// Whether `expr` is `op` with a constant on the right.
inline bool hasConstant(Expr expr, Op op) {
  return expr.op() == op && expr.operand(1).isConstant();
}

} // namespace breakpath::solver
