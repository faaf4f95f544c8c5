#include "solver/layers/float_ranges.h"

#include "solver/functions.h"
#include "solver/layers/node_copy.h"
#include "solver/terms/bounds.h"
#include "solver/terms/semantics.h"

#include <algorithm>
#include <cmath>

namespace breakpath::solver {
namespace {

/// What lies deeper is taken to be anything.
constexpr unsigned deepest = 200;
constexpr size_t absent = ~size_t{0};
constexpr long double infinity = FloatRange::infinity;

bool comparesFloats(Op op) { return op >= Op::FloatEqual && op <= Op::FloatLessEqual; }

bool isArithmetic(Expr expr) {
  return (expr.op() >= Op::FloatAdd && expr.op() <= Op::FloatDivide) ||
         expr.op() == Op::FloatToFloat || (expr.op() == Op::Call && !readsText(expr.function()));
}

bool isInfinite(const FloatRange& range) { return range.holds(infinity) || range.holds(-infinity); }

FloatRange combine(Op op, const FloatRange& left, const FloatRange& right, unsigned width) {
  FloatRange result{infinity, -infinity, left.mayBeNan || right.mayBeNan};
  if (!left.hasNumbers() || !right.hasNumbers()) return result;
  if (op == Op::FloatDivide && right.holds(0)) return {};
  result.mayBeNan |= op == Op::FloatMultiply &&
                     ((left.holds(0) && isInfinite(right)) || (right.holds(0) && isInfinite(left)));
  for (const long double a : {left.least, left.greatest}) {
    for (const long double b : {right.least, right.greatest}) {
      const long double corner =
          floatOf(applyBinary(op, bitsOf(a, width), bitsOf(b, width), width), width);
      if (std::isnan(corner)) return {};
      result.least = std::min(result.least, corner);
      result.greatest = std::max(result.greatest, corner);
    }
  }
  return result;
}

Arc truthOf(Op op, const FloatRange& left, const FloatRange& right) {
  if (!left.hasNumbers() || !right.hasNumbers()) return {0, 0};
  const bool may = op == Op::FloatLess ? left.least < right.greatest
                                       : left.least <= right.greatest &&
                                             (op != Op::FloatEqual || right.least <= left.greatest);
  const bool must =
      op == Op::FloatLess
          ? left.greatest < right.least
          : left.greatest <= right.least && (op != Op::FloatEqual || right.greatest <= left.least);
  return !may ? Arc{0, 0} : must && !left.mayBeNan && !right.mayBeNan ? Arc{1, 0} : Arc{0, 1};
}

} // namespace

FloatRange FloatRange::of(long double number) {
  return std::isnan(number) ? FloatRange{infinity, -infinity} : FloatRange{number, number, false};
}

FloatRanges::FloatRanges(std::span<const Expr> conditions) {
  for (const Expr condition : conditions)
    if (addWord(condition, 0)) conditions_.push_back(condition);
}

size_t FloatRanges::addFloat(Expr expr, unsigned depth) {
  if (const auto known = floats_.find(expr); known != floats_.end()) return known->second;
  Step step{Step::Leaf, expr};
  const unsigned width = expr.width();
  const Expr first = expr.operands().empty() || depth > deepest ? Expr{} : expr.operand(0);
  if (expr.isConstant()) {
    step.kind = Step::Constant;
    step.range = FloatRange::of(floatOf(expr.value(), width));
    if (step.range.hasNumbers()) constants_.push_back(step.range.least);
  } else if (first && isArithmetic(expr)) {
    step.kind = Step::Operation;
    for (const Expr operand : expr.operands())
      step.operands.push_back(addFloat(operand, depth + 1));
  } else if (first && expr.op() == Op::Xor && expr.operand(1).isConstant() &&
             expr.operand(1).value() == signBit(width)) {
    step = {Step::Negation, expr, {addFloat(first, depth + 1)}};
  } else if (first && expr.op() == Op::ZeroExtend && first.op() == Op::Extract &&
             first.lowBit() == 0 && first.width() == width - 1 &&
             first.operand(0).width() == width) {
    step = {Step::Magnitude, expr, {addFloat(first.operand(0), depth + 1)}};
  } else {
    step.leaf = leaves_.size();
    leaves_.push_back(expr);
  }
  steps_.push_back(std::move(step));
  return floats_[expr] = steps_.size() - 1;
}

std::optional<size_t> FloatRanges::addWord(Expr expr, unsigned depth) {
  if (!expr.usesFloats() || depth > deepest) return std::nullopt;
  if (const auto known = words_.find(expr); known != words_.end()) return known->second;
  Step step{Step::Word, expr};
  if (comparesFloats(expr.op()) || expr.op() == Op::FloatToSigned)
    for (const Expr operand : expr.operands())
      step.operands.push_back(addFloat(operand, depth + 1));
  else if (!isFloatOperation(expr.op()))
    for (const Expr operand : expr.operands())
      step.operands.push_back(addWord(operand, depth + 1).value_or(absent));
  if (std::ranges::all_of(step.operands, [](size_t each) { return each == absent; }))
    return words_[expr] = std::nullopt;
  steps_.push_back(std::move(step));
  return words_[expr] = steps_.size() - 1;
}

FloatRange FloatRanges::operate(const Step& step) const {
  const Expr expr = step.expr;
  const unsigned width = expr.width();
  const FloatRange& first = steps_[step.operands[0]].range;
  if (step.kind == Step::Negation) return {-first.greatest, -first.least, first.mayBeNan};
  if (step.kind == Step::Magnitude)
    return !first.hasNumbers() ? first
                               : FloatRange{std::max({first.least, -first.greatest, 0.0L}),
                                            std::max(-first.least, first.greatest), first.mayBeNan};
  const auto rounded = [&](long double number) { return floatOf(bitsOf(number, width), width); };
  if (expr.op() == Op::FloatToFloat)
    return {rounded(first.least), rounded(first.greatest), first.mayBeNan};
  if (expr.op() != Op::Call) {
    FloatRange result = combine(expr.op(), first, steps_[step.operands[1]].range, width);
    if (expr.op() == Op::FloatMultiply && expr.operand(0) == expr.operand(1) && result.hasNumbers())
      result.least = std::max(result.least, 0.0L);
    return result;
  }
  const auto call = [&](const std::array<Bits, 3>& operands) {
    return floatOf(applyFunction(expr.function(), operands, width), width);
  };
  if (isSquareRoot(expr.function())) {
    if (first.greatest < 0) return FloatRange::of(NAN);
    return {call({bitsOf(std::max(first.least, 0.0L), width)}),
            call({bitsOf(first.greatest, width)}), first.mayBeNan || first.least < 0};
  }
  // A range does not tell the sign of zero, on which some results depend.
  std::array<Bits, 3> operands{};
  for (size_t at = 0; const size_t operand : step.operands) {
    const FloatRange& range = steps_[operand].range;
    if (range.mayBeNan || range.least != range.greatest || range.least == 0) return {};
    operands.at(at++) = bitsOf(range.least, width);
  }
  return FloatRange::of(call(operands));
}

void FloatRanges::bound(Step& step) {
  Node& node = step.node = step.expr.node();
  const auto rangeAt = [&](size_t at) -> const FloatRange& {
    return steps_[step.operands[at]].range;
  };
  if (comparesFloats(node.op)) {
    node.values = truthOf(node.op, rangeAt(0), rangeAt(1));
  } else if (node.op == Op::FloatToSigned) {
    const auto limit = static_cast<long double>(signBit(node.width));
    const FloatRange& range = rangeAt(0);
    const auto bitsFor = [&](long double number) {
      return static_cast<Bits>(static_cast<SignedBits>(number));
    };
    if (!range.hasNumbers() || range.least >= limit || range.greatest <= -limit)
      node.values = {signBit(node.width), 0};
    else if (!range.mayBeNan && range.least >= -limit && range.greatest < limit)
      node.values = {bitsFor(range.least) & lowBits(node.width),
                     bitsFor(range.greatest) - bitsFor(range.least)};
  } else {
    for (size_t at = 0; at < step.operands.size(); ++at)
      if (step.operands[at] != absent) node.operands[at] = Expr(&steps_[step.operands[at]].node);
    inferBoundsOfCopy(node, step.expr);
  }
  foldIfSettled(node);
}

bool FloatRanges::mayHold(std::span<const FloatRange> box) {
  for (Step& step : steps_) {
    if (step.kind == Step::Word)
      bound(step);
    else if (step.kind != Step::Constant)
      step.range = step.kind == Step::Leaf ? box[step.leaf] : operate(step);
  }
  return std::ranges::none_of(
      conditions_, [&](Expr each) { return Expr(&steps_[*words_.at(each)].node).isFalse(); });
}

} // namespace breakpath::solver
