#include "solver/layers/steering.h"

#include "solver/functions.h"
#include "solver/terms/bounds.h"
#include "solver/terms/semantics.h"
#include "solver/terms/simplifier.h"

namespace breakpath::solver {
namespace {

bool canBe(Expr expr, Bits value) {
  return contains(expr.node().values, value, expr.width()) &&
         (value & lowBits(expr.width()) & ~expr.node().possibleOnes) == 0;
}

Bits nearestInRange(Expr expr, Bits value) {
  const Arc arc = expr.node().values;
  const Bits mask = lowBits(expr.width());
  if (contains(arc, value, expr.width())) return value;
  const Bits last = arc.start + arc.span;
  return ((arc.start - value) & mask) < ((value - last) & mask) ? arc.start : last;
}

Bits factorFor(Bits product, Bits other, unsigned width) {
  if (other == 0) return product;
  const unsigned zeros = lowestOne(other);
  if (product % other == 0) return product / other;
  if ((product & lowBits(zeros)) != 0) return applyBinary(Op::SDivide, product, other, width);
  return ((product >> zeros) * inverseOfOdd(other >> zeros)) & lowBits(width - zeros);
}

Op inverseConversion(Op op) {
  if (op == Op::FloatToFloat) return op;
  return op == Op::FloatToSigned ? Op::SignedToFloat : Op::FloatToSigned;
}

} // namespace

void Steering::restart(bool isBold) {
  state_ = 0;
  isBold_ = isBold;
}

uint64_t Steering::random(uint64_t limit) { return mixHash(mixHash(0, ++state_), 1) % limit; }

/// Small numbers are as likely as large ones.
Bits Steering::randomBits() {
  const Bits high = random(~uint64_t{0});
  const Bits bits = high << 64 | random(~uint64_t{0});
  return bits & lowBits(1U << random(8));
}

void Steering::steer(Expr expr, Bits wanted, const Model& from, Model& to) {
  // Goals can multiply where an expression is shared.
  constexpr int mostGoals = 2000;
  from_ = &from;
  ++round_;
  patience_ = 1 + 2 * random(3);
  leaning_ = random(3);
  goals_.assign(1, {expr, wanted});
  for (int count = 0; count < mostGoals && !goals_.empty(); ++count) {
    const Goal goal = goals_.back();
    goals_.pop_back();
    if (goal.expr.op() == Op::Variable)
      to.set(goal.expr.variable(), goal.value);
    else if (!goal.expr.isConstant())
      undo(goal.expr, goal.value);
  }
}

/// What has been asked of a term is taken as done, so that later goals build on earlier ones.
Bits Steering::valueOf(Expr expr) {
  const Wish& wish = wishes_[expr.id()];
  return wish.round == round_ ? wish.value : evaluate_(expr, *from_);
}

void Steering::want(Expr expr, Bits value) {
  value &= lowBits(expr.width());
  if (expr.isConstant() || valueOf(expr) == value) return;
  wishes_[expr.id()] = {value, round_};
  goals_.push_back({expr, value});
}

void Steering::undo(Expr expr, Bits wanted) {
  const Expr first = expr.operand(0);
  switch (expr.op()) {
  case Op::Not: return want(first, ~wanted);
  case Op::Negate: return want(first, -wanted);
  case Op::ZeroExtend:
  case Op::SignExtend: return want(first, nearestInRange(expr, wanted));
  case Op::Extract: {
    const Bits kept = valueOf(first) & ~(lowBits(expr.width()) << expr.lowBit());
    return want(first, kept | wanted << expr.lowBit());
  }
  case Op::Concat:
    want(first, wanted >> expr.operand(1).width());
    return want(expr.operand(1), wanted);
  case Op::IfThenElse: return undoChoice(expr, wanted);
  case Op::Call: {
    if (readsText(expr.function())) return;
    const Expr operand = expr.operand(random(expr.operands().size()));
    const auto guess = static_cast<long double>(random(1U << random(12)));
    return want(operand, invertFunction(expr.function(), wanted, expr.width())
                             .value_or(bitsOf(random(4) == 0 ? -guess : guess, operand.width())));
  }
  default:
    if (expr.operands().size() == 2) return undoBinary(expr, wanted);
    return want(first,
                applyConversion(inverseConversion(expr.op()), wanted, expr.width(), first.width()));
  }
}

void Steering::undoChoice(Expr expr, Bits wanted) {
  bool takesThen = valueOf(expr.operand(0)) != 0;
  const Expr taken = expr.operand(takesThen ? 1 : 2);
  const Expr other = expr.operand(takesThen ? 2 : 1);
  if (!canBe(taken, wanted) || valueOf(other) == wanted ||
      (canBe(other, wanted) && random(1U << patience_) == 0))
    takesThen = !takesThen;
  want(expr.operand(takesThen ? 1 : 2), wanted);
  want(expr.operand(0), takesThen ? 1 : 0);
}

bool Steering::changesLeft(Expr expr) {
  const Expr left = expr.operand(0);
  const Expr right = expr.operand(1);
  if (left.isConstant() || right.isConstant()) return right.isConstant();
  if (leaning_ == 2) return random(2) == 0;
  if (expr.op() == Op::And || expr.op() == Op::Or) return leaning_ == 0;
  const bool isLeftProduct = hasConstant(left, Op::Multiply);
  if (expr.op() == Op::Add && isLeftProduct != hasConstant(right, Op::Multiply))
    return isLeftProduct;
  return random(2) == 0;
}

void Steering::undoBinary(Expr expr, Bits wanted) {
  const bool isLeft = changesLeft(expr);
  const Expr changing = expr.operand(isLeft ? 0 : 1);
  const Expr other = expr.operand(isLeft ? 1 : 0);
  const Move move{changing, other, isLeft, valueOf(changing), valueOf(other)};
  const unsigned width = changing.width();
  const Op op = expr.op();
  const Bits known = move.otherValue;
  if (applyBinary(op, valueOf(expr.operand(0)), valueOf(expr.operand(1)), width) == wanted) return;
  if (isFloatOperation(op)) return undoFloat(op, move, wanted);
  if (isComparison(op)) return undoComparison(op, move, wanted != 0);
  switch (op) {
  case Op::Add:
  case Op::Subtract: return undoSum(op, move, wanted);
  case Op::Xor: return want(changing, wanted ^ known);
  case Op::And:
    want(other, known | wanted);
    return want(changing, (move.present & ~known) | wanted);
  case Op::Or: want(other, known & wanted); return want(changing, (move.present | ~known) & wanted);
  case Op::Multiply:
    if (known == 0) want(other, 1);
    return want(changing, factorFor(wanted, known, width));
  case Op::UDivide:
  case Op::SDivide:
    return want(changing, isLeft ? wanted * known : applyBinary(op, known, wanted, width));
  case Op::URemainder:
  case Op::SRemainder:
    if (!isLeft) return want(changing, known > wanted ? known - wanted : wanted + 1);
    return want(changing,
                random(2) == 0
                    ? wanted
                    : move.present - applyBinary(op, move.present, known, width) + wanted);
  default:
    if (!isLeft) return want(changing, random(width));
    return want(changing, applyBinary(op == Op::ShiftLeft ? Op::UShiftRight : Op::ShiftLeft, wanted,
                                      known, width));
  }
}

/// What one operand cannot reach is asked of the other.
void Steering::undoSum(Op op, const Move& move, Bits wanted) {
  const auto solveFor = [&](bool isLeft, Bits known) {
    if (op == Op::Add) return wanted - known;
    return isLeft ? wanted + known : known - wanted;
  };
  Bits reached = solveFor(move.isLeft, move.otherValue) & lowBits(move.changing.width());
  // A product moves in steps, as when digits are read. The other operand makes up the rest.
  if (hasConstant(move.changing, Op::Multiply) && !move.other.isConstant()) {
    const Bits step = move.changing.operand(1).value();
    const Op remainder = isNonNegative(move.changing.operand(0)) ? Op::URemainder : Op::SRemainder;
    const Bits rest = applyBinary(remainder, reached, step, move.changing.width());
    reached -= rest;
    if (rest != 0 && canBe(move.other, rest - step) && random(2) == 0) reached += step;
  }
  reached = nearestInRange(move.changing, reached);
  want(move.other, solveFor(!move.isLeft, reached));
  want(move.changing, reached);
}

void Steering::undoComparison(Op op, const Move& move, bool wanted) {
  const unsigned width = move.changing.width();
  const Bits stride = isBold_ && random(2) == 0 ? randomBits() : 0;
  if (op == Op::Equal) {
    if (!wanted) return want(move.changing, move.otherValue + (random(2) == 0 ? stride + 1 : -1));
    const Bits meeting = nearestInRange(move.changing, move.otherValue);
    want(move.other, meeting);
    return want(move.changing, meeting);
  }
  const bool goesDown = move.isLeft == wanted;
  const Bits position = move.otherValue ^ orderBias(op, width);
  const Bits room = goesDown ? position : lowBits(width) - position;
  const Bits gap = wanted ? 1 : 0;
  if (room < gap) return want(move.other, move.otherValue + (goesDown ? 1 : -1));
  const Bits distance = stride <= room - gap ? gap + stride : room;
  const Bits goal = goesDown ? move.otherValue - distance : move.otherValue + distance;
  want(move.changing, nearestInRange(move.changing, goal));
}

void Steering::undoFloat(Op op, const Move& move, Bits wanted) {
  const unsigned width = move.changing.width();
  const Bits known = move.otherValue;
  const auto solve = [&](Op inverse, bool isSwapped) {
    want(move.changing, isSwapped ? applyBinary(inverse, known, wanted, width)
                                  : applyBinary(inverse, wanted, known, width));
  };
  switch (op) {
  case Op::FloatAdd: return solve(Op::FloatSubtract, false);
  case Op::FloatMultiply: return solve(Op::FloatDivide, false);
  case Op::FloatSubtract: return solve(move.isLeft ? Op::FloatAdd : op, !move.isLeft);
  case Op::FloatDivide: return solve(move.isLeft ? Op::FloatMultiply : op, !move.isLeft);
  default: break;
  }
  const Bits step = applyConversion(Op::UnsignedToFloat, 1 + randomBits(), 64, width);
  const std::array candidates{known,
                              applyBinary(Op::FloatAdd, known, step, width),
                              applyBinary(Op::FloatSubtract, known, step, width),
                              known + 1,
                              known - 1,
                              FloatFormat(width).defaultNan()};
  const size_t first = isBold_ ? random(candidates.size()) : 0;
  for (size_t i = 0; i < candidates.size(); ++i) {
    const Bits candidate = candidates[(first + i) % candidates.size()] & lowBits(width);
    const Bits result = move.isLeft ? applyBinary(op, candidate, known, width)
                                    : applyBinary(op, known, candidate, width);
    if (result == wanted) return want(move.changing, candidate);
  }
}

} // namespace breakpath::solver
