#include "frontend/lowering/gcc_folding.h"

#include <algorithm>

namespace breakpath::frontend {
namespace {

using Number = __int128;
using Folded = std::optional<Register>;

Number magnitude(Number number) { return number < 0 ? -number : number; }

/// `base + constant` or `base * constant`.
struct WithConstant {
  Register base = none;
  Number constant = 0;
};

/// Rules for one signed type.
class Folder {
public:
  Folder(Builder& builder, ir::Type type)
      : builder_(builder), type_(type), greatest_((Number{1} << (type.bits - 1)) - 1) {}

  Register fold(Op op, Register a, Register b) {
    Folded folded;
    if (op == Op::Subtract && same(a, b)) folded = constant(0);
    if (op == Op::Multiply && builder_.integerIn(b) == -1) folded = builder_.unary(Op::Negate, a);
    if (op == Op::Multiply && builder_.integerIn(b) == 1) folded = a;
    if (op == Op::Divide) folded = quotient(a, b);
    if (op == Op::Remainder) folded = remainder(a, b);
    if (isComparison(op)) folded = comparison(op, a, b);
    return folded ? *folded : builder_.binary(op, a, b);
  }

private:
  std::optional<ir::Node> match(Register value, Op op) const {
    const std::optional<ir::NodeId> id = builder_.definitionOf(value);
    if (!id || builder_.function().nodes[*id].op != op) return std::nullopt;
    return builder_.function().nodes[*id];
  }

  /// Are they written alike, with nothing between them that could change their value?
  bool same(Register a, Register b) const {
    if (a == b) return true;
    if (a == none || b == none) return false;
    const std::optional<ir::NodeId> first = builder_.definitionOf(a);
    const std::optional<ir::NodeId> second = builder_.definitionOf(b);
    if (!first || !second) return false;
    const std::vector<ir::Node>& nodes = builder_.function().nodes;
    const ir::Node& x = nodes[*first];
    const ir::Node& y = nodes[*second];
    const auto hasEffect = [](const ir::Node& node) {
      return node.result == none || node.op == Op::Allocate || node.op >= Op::Jump;
    };
    return x.op == y.op && x.type == y.type && x.hasOperandsOf(y) &&
           std::none_of(&nodes[std::min(*first, *second)], &nodes[std::max(*first, *second)] + 1,
                        hasEffect) &&
           same(x.a, y.a) && same(x.b, y.b);
  }

  bool fits(Number number) const { return number >= -greatest_ - 1 && number <= greatest_; }
  Register constant(Number number) { return builder_.constant(type_, number); }
  Register truth(bool holds) { return builder_.constant(conditionType, holds ? 1 : 0); }

  std::optional<WithConstant> constantOperand(Register value, Op op) const {
    const std::optional<ir::Node> node = match(value, op);
    if (!node) return std::nullopt;
    if (const auto right = builder_.integerIn(node->b)) return WithConstant{node->a, *right};
    const auto left = builder_.integerIn(node->a);
    if (left && (op == Op::Add || op == Op::Multiply)) return WithConstant{node->b, *left};
    return std::nullopt;
  }

  WithConstant asSum(Register value) const {
    std::optional<WithConstant> outer = constantOperand(value, Op::Add);
    if (const auto difference = constantOperand(value, Op::Subtract))
      outer = {difference->base, -difference->constant};
    // `-a + 1` is `1 - a` to GCC, which it leaves alone.
    if (!outer || match(outer->base, Op::Negate)) return {value, 0};
    const WithConstant inner = asSum(outer->base);
    const Number total = inner.constant + outer->constant;
    return fits(total) ? WithConstant{inner.base, total} : *outer;
  }

  bool isDoubled(Register value) const {
    const std::optional<ir::Node> sum = match(value, Op::Add);
    return sum && same(sum->a, sum->b);
  }

  WithConstant asProduct(Register value) const {
    if (isDoubled(value)) return {match(value, Op::Add)->a, 2};
    const std::optional<WithConstant> outer = constantOperand(value, Op::Multiply);
    if (!outer || outer->constant == 0) return {value, 1};
    const WithConstant inner = asProduct(outer->base);
    const Number total = inner.constant * outer->constant;
    return fits(total) ? WithConstant{inner.base, total} : *outer;
  }

  /// The other operand of `value`, if one is `known`.
  Folded partnerOf(Register value, Op op, Register known) const {
    const std::optional<ir::Node> node = match(value, op);
    if (node && same(node->a, known)) return node->b;
    if (node && op != Op::Subtract && same(node->b, known)) return node->a;
    return std::nullopt;
  }

  Register plus(Register base, Number addend) {
    return addend == 0 ? base : builder_.binary(Op::Add, base, constant(addend));
  }

  static bool holds(Op op, Number a, Number b) {
    if (op == Op::Equal || op == Op::NotEqual) return (a == b) == (op == Op::Equal);
    return op == Op::Less ? a < b : a <= b;
  }

  Folded comparison(Op op, Register a, Register b) {
    const std::optional<Number> left = builder_.integerIn(a);
    const std::optional<Number> right = builder_.integerIn(b);
    if (left && right) return truth(holds(op, *left, *right));
    if (right) return againstConstant(op, a, *right, false);
    if (left) return againstConstant(op, b, *left, true);
    if (const Folded folded = withCommonTerm(op, a, b)) return folded;
    if (const Folded folded = withCommonFactor(op, a, b)) return folded;
    return withAddends(op, asSum(a), asSum(b));
  }

  /// `value OP bound`, or `bound OP value` if `mirrored`.
  Folded againstConstant(Op op, Register value, Number bound, bool mirrored) {
    const auto decided = [&](Number example) {
      return truth(mirrored ? holds(op, bound, example) : holds(op, example, bound));
    };
    const auto compare = [&](Register operand, Number limit, bool flips) {
      const Register other = constant(limit);
      return mirrored != flips ? fold(op, other, operand) : fold(op, operand, other);
    };
    const bool isEquality = op == Op::Equal || op == Op::NotEqual;

    if (const WithConstant sum = asSum(value); sum.base != value) {
      const Number moved = bound - sum.constant;
      return fits(moved) ? compare(sum.base, moved, false) : decided(sum.constant);
    }
    if (const auto negation = match(value, Op::Negate);
        negation && fits(-bound) && !absorbsNegation(negation->a))
      return compare(negation->a, -bound, true);
    // `a <= -1` is `a < 0`, and so on.
    if (!isEquality && bound == ((op == Op::Less) != mirrored ? 1 : -1))
      return againstConstant(op == Op::Less ? Op::LessEqual : Op::Less, value, 0, mirrored);
    if (const auto division = constantOperand(value, Op::Divide);
        division && division->constant > 1 && !isEquality) {
      // Against the least or the greatest dividend that gives `bound`.
      const Number slack = division->constant - 1;
      const bool takesLeast = (op == Op::Less) != mirrored;
      const Number edge = bound * division->constant +
                          (takesLeast ? (bound <= 0 ? -slack : 0) : (bound >= 0 ? slack : 0));
      if (fits(edge)) return compare(division->base, edge, false);
    }
    if (const WithConstant product = asProduct(value); product.base != value) {
      if (bound == 0) return compare(product.base, 0, product.constant < 0);
      if (isEquality && bound % product.constant != 0) return truth(op == Op::NotEqual);
      if (isEquality) return compare(product.base, bound / product.constant, false);
    }
    const bool asksForSign = bound == 0 && op == (mirrored ? Op::LessEqual : Op::Less);
    if (asksForSign && isNeverNegative(value)) return decided(0);
    return std::nullopt;
  }

  /// GCC makes `-(a - b)` into `b - a`, and negates a constant operand instead of the result.
  bool absorbsNegation(Register value) const {
    return match(value, Op::Subtract) || constantOperand(value, Op::Add) ||
           constantOperand(value, Op::Multiply);
  }

  bool isNeverNegative(Register value) const {
    const std::optional<ir::Node> product = match(value, Op::Multiply);
    return product && same(product->a, product->b);
  }

  /// `a + b < a`, `a - b < a - c` and the like.
  Folded withCommonTerm(Op op, Register a, Register b) {
    // `a + a` is `a * 2` by now.
    if (isDoubled(a) || isDoubled(b)) return std::nullopt;
    if (const Folded rest = partnerOf(a, Op::Add, b)) return fold(op, *rest, constant(0));
    if (const Folded rest = partnerOf(b, Op::Add, a)) return fold(op, constant(0), *rest);
    if (const Folded rest = partnerOf(a, Op::Subtract, b)) return fold(op, constant(0), *rest);
    if (const Folded rest = partnerOf(b, Op::Subtract, a)) return fold(op, *rest, constant(0));
    if (const auto sum = match(a, Op::Add)) {
      if (const Folded rest = partnerOf(b, Op::Add, sum->a)) return fold(op, sum->b, *rest);
      if (const Folded rest = partnerOf(b, Op::Add, sum->b)) return fold(op, sum->a, *rest);
    }
    const auto left = match(a, Op::Subtract);
    const auto right = match(b, Op::Subtract);
    if (const WithConstant sum = asSum(a); left && sum.base != a) {
      if (const Folded rest = partnerOf(b, Op::Add, sum.base))
        return fold(op, constant(sum.constant), *rest);
    }
    if (const WithConstant sum = asSum(b); right && sum.base != b) {
      if (const Folded rest = partnerOf(a, Op::Add, sum.base))
        return fold(op, *rest, constant(sum.constant));
    }
    if (left && right && same(left->a, right->a)) return fold(op, right->b, left->b);
    if (left && right && same(left->b, right->b)) return fold(op, left->a, right->a);
    return std::nullopt;
  }

  Folded withCommonFactor(Op op, Register a, Register b) {
    const auto first = match(a, Op::Negate);
    const auto second = match(b, Op::Negate);
    if (first && second) return fold(op, second->a, first->a);
    const WithConstant left = asProduct(a);
    const WithConstant right = asProduct(b);
    if (left.base == a || left.constant != right.constant) return std::nullopt;
    return left.constant > 0 ? fold(op, left.base, right.base) : fold(op, right.base, left.base);
  }

  /// GCC moves constants toward zero where it can, which moves the point of overflow too.
  Folded withAddends(Op op, WithConstant left, WithConstant right) {
    if (left.constant == 0 && right.constant == 0) return std::nullopt;
    if (same(left.base, right.base)) return truth(holds(op, left.constant, right.constant));
    const auto compare = [&](Op relation, Number leftAddend, Number rightAddend) {
      const Register first = plus(left.base, leftAddend);
      return fold(relation, first, plus(right.base, rightAddend));
    };
    if (left.constant * right.constant > 0) {
      const Number difference = left.constant - right.constant;
      return magnitude(left.constant) > magnitude(right.constant) ? compare(op, difference, 0)
                                                                  : compare(op, 0, -difference);
    }
    if (op == Op::Less && left.constant < 0)
      return compare(Op::LessEqual, left.constant + 1, right.constant);
    if (op == Op::LessEqual && left.constant > 0)
      return compare(Op::Less, left.constant - 1, right.constant);
    if (op == Op::Less && right.constant > 0)
      return compare(Op::LessEqual, left.constant, right.constant - 1);
    if (op == Op::LessEqual && right.constant < 0)
      return compare(Op::Less, left.constant, right.constant + 1);
    return std::nullopt;
  }

  Folded quotient(Register a, Register b) {
    const std::optional<Number> divisor = builder_.integerIn(b);
    const std::optional<ir::Node> negation = match(a, Op::Negate);
    if (!divisor) {
      const Folded rest = partnerOf(a, Op::Multiply, b);
      // The division stays for the check of its divisor.
      if (rest) builder_.binary(Op::Divide, a, b);
      return rest;
    }
    if (*divisor == -1) return builder_.unary(Op::Negate, a);
    if (magnitude(*divisor) < 2) return std::nullopt;
    if (negation && fits(-*divisor)) return fold(Op::Divide, negation->a, constant(-*divisor));

    const WithConstant sum = asSum(a);
    const WithConstant product = asProduct(sum.base);
    if (product.base == sum.base) return std::nullopt;
    if (product.constant % *divisor == 0 && sum.constant % *divisor == 0) {
      const Number factor = product.constant / *divisor;
      const Register scaled = factor == 1
                                  ? product.base
                                  : builder_.binary(Op::Multiply, product.base, constant(factor));
      return plus(scaled, sum.constant / *divisor);
    }
    if (sum.constant == 0 && *divisor % product.constant == 0)
      return fold(Op::Divide, product.base, constant(*divisor / product.constant));
    return std::nullopt;
  }

  Folded remainder(Register a, Register b) {
    const std::optional<Number> divisor = builder_.integerIn(b);
    if (divisor && *divisor != 0 && asProduct(a).constant % *divisor == 0) return constant(0);
    return std::nullopt;
  }

  Builder& builder_;
  ir::Type type_;
  Number greatest_;
};

} // namespace

Register foldLikeGcc(Builder& builder, Op op, Register a, Register b) {
  const ir::Type type = builder.typeOf(a);
  if (type != intType && type != offsetType) return builder.binary(op, a, b);
  return Folder(builder, type).fold(op, a, b);
}

} // namespace breakpath::frontend
