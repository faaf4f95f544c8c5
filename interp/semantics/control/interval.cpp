#include "interp/semantics/control/interval.h"

#include <bit>

namespace breakpath::interp {

using ir::Op;
using Number = Interval::Number;

namespace {

Interval spanOf(std::initializer_list<Number> numbers) {
  return {std::min(numbers), std::max(numbers)};
}

} // namespace

Interval compute(Op op, const Interval& left, const Interval& right) {
  const bool areNatural = left.least >= 0 && right.least >= 0;
  const auto isSmall = [](const Interval& each) {
    return each.least > -Interval::far / 4 && each.greatest < Interval::far / 4;
  };
  switch (op) {
  case Op::Add: return {left.least + right.least, left.greatest + right.greatest};
  case Op::Subtract: return {left.least - right.greatest, left.greatest - right.least};
  case Op::Negate: return {-left.greatest, -left.least};
  case Op::Multiply:
    if (!isSmall(left) || !isSmall(right)) return {};
    return spanOf({left.least * right.least, left.least * right.greatest,
                   left.greatest * right.least, left.greatest * right.greatest});
  case Op::Divide:
    if (right.least <= 0) return {};
    return spanOf({left.least / right.least, left.least / right.greatest,
                   left.greatest / right.least, left.greatest / right.greatest});
  case Op::Remainder:
    if (right.least <= 0) return {};
    return {left.least >= 0 ? 0 : 1 - right.greatest, right.greatest - 1};
  case Op::And:
    if (areNatural && left.isConstant() && left == right) return left;
    if (areNatural) return {0, std::min(left.greatest, right.greatest)};
    return left.least >= 0    ? Interval{0, left.greatest}
           : right.least >= 0 ? Interval{0, right.greatest}
                              : Interval{};
  case Op::Or:
  case Op::Xor:
    if (!areNatural) return {};
    return {0, (Number{1} << std::bit_width(
                    static_cast<uint64_t>(std::max(left.greatest, right.greatest)))) -
                   1};
  case Op::ShiftLeft:
    if (!areNatural || right.greatest >= 32) return {};
    return {left.least << right.least, left.greatest << right.greatest};
  case Op::ShiftRight:
    if (!areNatural || right.greatest >= 32) return {};
    return {left.least >> right.greatest, left.greatest >> right.least};
  default: return {};
  }
}

bool areComparable(const ir::Node& node, const Interval& left, const Interval& right) {
  if (node.type.kind != ir::Type::Pointer)
    return node.type.kind == ir::Type::Integer && node.type.bits <= 64;
  const auto isNear = [](const Interval& each) {
    return each.least > -Interval::far / 1024 && each.greatest < Interval::far / 4;
  };
  return left.target && right.target && left.target->object &&
         left.target->object == right.target->object && isNear(left) && isNear(right);
}

bool assume(Op op, bool holds, Interval& left, Interval& right) {
  if (op == Op::Equal || op == Op::NotEqual) {
    if (holds == (op == Op::Equal)) {
      left.least = right.least = std::max(left.least, right.least);
      left.greatest = right.greatest = std::min(left.greatest, right.greatest);
    } else if (right.isConstant()) {
      left.least += left.least == right.least;
      left.greatest -= left.greatest == right.least;
    }
  } else {
    Interval& lower = holds ? left : right;
    Interval& upper = holds ? right : left;
    const int gap = (op == Op::Less) == holds;
    lower.greatest = std::min(lower.greatest, upper.greatest - gap);
    upper.least = std::max(upper.least, lower.least + gap);
  }
  return left.least <= left.greatest && right.least <= right.greatest;
}

} // namespace breakpath::interp
