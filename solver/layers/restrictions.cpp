#include "solver/layers/restrictions.h"

#include "solver/terms/bounds.h"
#include "solver/terms/semantics.h"
#include "solver/terms/simplifier.h"

namespace breakpath::solver {
namespace {

Restriction ofComparison(Expr comparison) {
  Expr term = comparison.operand(0);
  const unsigned width = term.width();
  const Bits bound = comparison.operand(1).value();
  const Bits least = orderBias(comparison.op(), width);
  Arc arc{bound, 0};
  if (comparison.op() != Op::Equal) {
    if (bound == least) return {term, {}};
    arc = {least, (bound - least - 1) & lowBits(width)};
  }
  for (;; term = term.operand(0)) {
    if (hasConstant(term, Op::Add))
      arc.start -= term.operand(1).value();
    else if (term.op() == Op::Negate)
      arc.start = -(arc.start + arc.span);
    else if (term.op() == Op::Not)
      arc.start = ~(arc.start + arc.span);
    else
      return {term, ValueSet({arc.start & lowBits(width), arc.span}, width)};
  }
}

Restriction inverted(const Restriction& restriction) {
  return {restriction.term, restriction.values.complement(restriction.term.width())};
}

Restriction byForm(Expr condition, unsigned depth) {
  const Op op = condition.op();
  if (hasConstant(condition, Op::Equal) || hasConstant(condition, Op::ULess) ||
      hasConstant(condition, Op::SLess))
    return ofComparison(condition);
  if (op == Op::Not) return inverted(byForm(condition.operand(0), depth));
  if ((op == Op::And || op == Op::Or) && depth > 0) {
    Restriction left = byForm(condition.operand(0), depth - 1);
    const Restriction right = byForm(condition.operand(1), depth - 1);
    if (left.term == right.term) {
      if (op == Op::Or) left = inverted(left);
      left.values.intersect(op == Op::Or ? inverted(right).values : right.values);
      return op == Op::Or ? inverted(left) : left;
    }
  }
  return {condition, ValueSet({1, 0}, 1)};
}

} // namespace

const Restriction& Restrictions::of(Expr condition) {
  if (const Restriction* known = known_[condition.id()]) return *known;
  Restriction restriction = byForm(condition, 5);
  if (const Expr source = soleSourceOf(condition);
      source != restriction.term && source.width() <= 8 && !source.isConstant())
    if (auto exact = byEnumeration(condition, source)) restriction = std::move(*exact);
  known_[condition.id()] = &storage_.emplace_back(std::move(restriction));
  return storage_.back();
}

Expr Restrictions::soleSourceOf(Expr condition) {
  const auto note = [&](Expr expr) {
    Expr source;
    for (const Expr operand : expr.operands())
      if (const Expr below = sources_[operand.id()]; !below.isConstant())
        source = !source || source == below ? below : expr;
    sources_[expr.id()] = source ? source : expr;
  };
  walk(condition, [&](Expr expr) { return bool(sources_[expr.id()]); }, note);
  return sources_[condition.id()];
}

std::optional<Restriction> Restrictions::byEnumeration(Expr condition, Expr byte) {
  constexpr size_t longestTape = 4000;
  if (!tape_.record({&condition, 1}, longestTape, byte)) return std::nullopt;
  Restriction result{byte};
  std::vector<Bits> values(tape_.size());
  for (Bits input = 0; input <= lowBits(byte.width()); ++input) {
    for (size_t i = 0; i < values.size(); ++i) {
      const auto& [expr, operands] = tape_[i];
      if (expr == byte || expr.isConstant())
        values[i] = expr.isConstant() ? expr.value() : input;
      else
        values[i] =
            applyNode(expr, {values[operands[0]], values[operands[1]], values[operands[2]]});
    }
    if (values.back() != 0) result.values.append(input);
  }
  return result;
}

} // namespace breakpath::solver
