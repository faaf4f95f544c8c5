// The simplifier's rules for sums, products, quotients and shifts.
#include "solver/terms/bounds.h"
#include "solver/terms/simplifier.h"

#include <algorithm>

namespace breakpath::solver {

/// A constant plus multiples of a few expressions. Longer sums are left as they were written, since
/// sorting them again at each addition would take quadratic time and lose their sharing.
class Simplifier::Sum {
public:
  explicit Sum(unsigned width) : width_(width) {}

  /// False if the sum has grown too long.
  bool add(Expr expr, Bits factor) {
    if (++steps_ > 4 * capacity) return false;
    if (expr.isConstant()) {
      offset_ += factor * expr.value();
      return true;
    }
    if (expr.op() == Op::Negate) return add(expr.operand(0), -factor);
    if (expr.op() == Op::Add) return add(expr.operand(1), factor) && add(expr.operand(0), factor);
    if (expr.op() == Op::Subtract)
      return add(expr.operand(1), -factor) && add(expr.operand(0), factor);
    if (hasConstant(expr, Op::Multiply))
      return addTerm(expr.operand(0), factor * expr.operand(1).value());
    return addTerm(expr, factor);
  }

  /// Looks no further into `expr` than for its constant.
  void addWhole(Expr expr, Bits factor) {
    if (hasConstant(expr, Op::Add)) {
      add(expr.operand(1), factor);
      expr = expr.operand(0);
    }
    if (expr.isConstant())
      add(expr, factor);
    else
      addTerm(expr, factor);
  }

  size_t size() const { return size_; }
  Bits offset() const { return offset_ & lowBits(width_); }

  Expr build(Simplifier& simplifier) {
    std::sort(terms_.begin(), terms_.begin() + size_, [&](const Term& a, const Term& b) {
      return std::pair(isSubtracted(a), a.expr.id()) < std::pair(isSubtracted(b), b.expr.id());
    });
    NodeTable& nodes = simplifier.nodes();
    Expr total;
    for (const Term& term : std::span(terms_.data(), size_)) {
      const bool subtract = isSubtracted(term);
      const Expr part = multiple(nodes, term.expr, subtract ? -term.factor : term.factor);
      if (total)
        total = nodes.operation(subtract ? Op::Subtract : Op::Add, width_, {total, part});
      else
        total = subtract ? nodes.operation(Op::Negate, width_, {part}) : part;
    }
    const Expr constant = nodes.constant(offset(), width_);
    if (!total) return constant;
    return offset() == 0 ? total : nodes.operation(Op::Add, width_, {total, constant});
  }

private:
  static constexpr size_t capacity = 8;
  struct Term {
    Expr expr;
    Bits factor;
  };

  bool isSubtracted(const Term& term) const { return term.factor > signBit(width_); }

  Expr multiple(NodeTable& nodes, Expr expr, Bits factor) const {
    if ((factor & lowBits(width_)) == 1) return expr;
    return nodes.operation(Op::Multiply, width_, {expr, nodes.constant(factor, width_)});
  }

  bool addTerm(Expr expr, Bits factor) {
    size_t index = 0;
    while (index < size_ && terms_[index].expr != expr) ++index;
    if (index == capacity) return false;
    if (index == size_) terms_[size_++] = {expr, 0};
    terms_[index].factor = (terms_[index].factor + factor) & lowBits(width_);
    if (terms_[index].factor == 0) terms_[index] = terms_[--size_];
    return true;
  }

  unsigned width_;
  unsigned steps_ = 0;
  Bits offset_ = 0;
  size_t size_ = 0;
  std::array<Term, capacity> terms_;
};

Expr Simplifier::addOrSubtract(Op op, Expr left, Expr right) {
  if (left.width() == 1) return binary(Op::Xor, left, right);
  const Bits sign = op == Op::Add ? 1 : ~Bits{0};
  if (Sum sum(left.width()); sum.add(left, 1) && sum.add(right, sign)) return sum.build(*this);
  Sum sum(left.width());
  sum.addWhole(left, 1);
  sum.addWhole(right, sign);
  return sum.build(*this);
}

std::optional<Bits> Simplifier::constantDifference(Expr left, Expr right) {
  Sum sum(left.width());
  if (!sum.add(left, 1) || !sum.add(right, ~Bits{0}) || sum.size() != 0) return std::nullopt;
  return sum.offset();
}

Expr Simplifier::multiply(Expr left, Expr right) {
  if (left.width() == 1) return binary(Op::And, left, right);
  if (!right.isConstant()) return {};
  // Spreading a factor over several terms would make more multipliers for Z3 to build.
  if (Sum sum(left.width()); sum.add(left, right.value()) && sum.size() <= 1)
    return sum.build(*this);
  Sum sum(left.width());
  sum.addWhole(left, right.value());
  return sum.build(*this);
}

Expr Simplifier::divide(Op op, Expr left, Expr right) {
  const unsigned width = left.width();
  const bool isQuotient = op == Op::UDivide || op == Op::SDivide;
  if (op == Op::SDivide || op == Op::SRemainder) {
    if (isNonNegative(left) && isNonNegative(right))
      return binary(isQuotient ? Op::UDivide : Op::URemainder, left, right);
    if (right.isConstant() && right.value() == 1) return isQuotient ? left : constant(0, width);
    return {};
  }
  if (left.range().greatest < right.range().least) return isQuotient ? constant(0, width) : left;
  if (right.isConstant() && isPowerOfTwo(right.value())) {
    return isQuotient ? withConstant(Op::UShiftRight, left, lowestOne(right.value()))
                      : withConstant(Op::And, left, right.value() - 1);
  }
  if (isQuotient && right.isConstant() && right.value() != 0 && hasConstant(left, Op::Multiply)) {
    const Bits factor = left.operand(1).value();
    if (factor % right.value() == 0 && left.operand(0).range().greatest <= lowBits(width) / factor)
      return withConstant(Op::Multiply, left.operand(0), factor / right.value());
  }
  // A divider's size is the square of its width.
  const unsigned needed = bitLength(left.node().possibleOnes | right.node().possibleOnes);
  const unsigned narrow = (needed + 7) / 8 * 8;
  if (narrow >= width || (isQuotient && right.range().least == 0)) return {};
  const Expr dividend = extract(left, 0, narrow);
  return resize(binary(op, dividend, extract(right, 0, narrow)), width);
}

Expr Simplifier::shift(Op op, Expr left, Expr right) {
  const unsigned width = left.width();
  if (op == Op::SShiftRight && isNonNegative(left)) return binary(Op::UShiftRight, left, right);
  if (!right.isConstant()) return {};
  if (right.value() >= width && op != Op::SShiftRight) return constant(0, width);
  const auto distance = static_cast<unsigned>(std::min<Bits>(right.value(), width - 1));
  if (op == Op::ShiftLeft) return withConstant(Op::Multiply, left, Bits{1} << distance);
  return convert(op == Op::SShiftRight ? Op::SignExtend : Op::ZeroExtend,
                 extract(left, distance, width - distance), width);
}

} // namespace breakpath::solver
