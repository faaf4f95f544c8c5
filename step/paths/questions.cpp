#include "step/paths/questions.h"

#include "interp/semantics/context/witness.h"
#include "solver/terms/bounds.h"

#include <algorithm>
#include <ranges>

namespace breakpath::step {
namespace {

using interp::Term;
using solver::Bits;

class RangeSearch {
public:
  RangeSearch(DebugTarget& debuggee, solver::PathCondition conditions)
      : debuggee_(debuggee), conditions_(std::move(conditions)), model_(debuggee.input.model) {}

  bool isExact = true;

  /// If so, the model is such an input from now on.
  bool canHold(Term query) {
    solver::Answer answer = debuggee_.solver.check(conditions_, query.expr(), model_);
    isExact &= !std::holds_alternative<solver::Unknown>(answer);
    auto* sat = std::get_if<solver::Sat>(&answer);
    if (sat) model_ = std::move(sat->model);
    return sat != nullptr;
  }
  /// The model must meet it.
  void require(Term condition) { conditions_ = conditions_.with(condition.expr()); }
  Bits valueOf(Term term) { return debuggee_.environment.evaluator(term.expr(), model_); }

  /// The value that has the greatest `key`, which is unsigned and at most `limit`. `beyond` asks
  /// for one of at least such a key.
  template <typename Beyond>
  Bits greatest(Term value, Term key, Bits limit, Beyond beyond) {
    const Interruption::Limit patience(debuggee_.interruption, debuggee_.courtesySeconds() / 2);
    const auto raise = [&](Bits to) {
      if (!canHold(beyond(to))) limit = to - 1;
    };
    // Most ranges are whole, or else small.
    if (valueOf(key) < limit) raise(limit);
    for (Bits step = 1; valueOf(key) < limit && isExact; step = step >> 100 ? step : step * 8)
      raise(valueOf(key) + std::min(step, (limit - valueOf(key) - 1) / 2 + 1));
    return valueOf(value);
  }

private:
  DebugTarget& debuggee_;
  solver::PathCondition conditions_;
  solver::Model model_;
};

/// Adds conditions that keep what the solver's answer left of the user's own bytes.
void keepUsersBytes(DebugTarget& debuggee, interp::ExecutionContext& path) {
  const auto keep = [&](solver::Expr variable) {
    const Bits value = debuggee.input.model[variable.variable()];
    if (path.state.model[variable.variable()] == value)
      path.narrow(path.term(variable) == static_cast<uint64_t>(value), path.state.model);
  };
  for (const CurrentInput::Part& part : debuggee.input.parts()) {
    if (part.string->lengthVariable) keep(part.string->lengthVariable);
    const auto length = static_cast<size_t>(
        debuggee.environment.evaluator(part.string->length, debuggee.input.model));
    std::ranges::for_each(part.string->bytes.first(length), keep);
  }
}

/// Where the length stays, so should each byte that need not change. That keeps the other fields of
/// a binary input as they were.
void restoreBytes(DebugTarget& debuggee, const std::vector<solver::Expr>& conditions,
                  solver::Model& model) {
  constexpr size_t mostEvaluations = 20'000;
  const std::vector<solver::Expr> variables = solver::variablesOf(conditions);
  const std::unordered_set<solver::Expr> tied(variables.begin(), variables.end());
  solver::Evaluator& evaluate = debuggee.environment.evaluator;
  size_t evaluations = 0;
  for (const CurrentInput::Part& part : debuggee.input.parts()) {
    const Bits length = evaluate(part.string->length, debuggee.input.model);
    if (evaluate(part.string->length, model) != length) continue;
    for (const solver::Expr byte : part.string->bytes.first(length) | std::views::reverse) {
      const Bits former = debuggee.input.model[byte.variable()], chosen = model[byte.variable()];
      if (former == chosen) continue;
      if (tied.contains(byte)) evaluations += conditions.size() + 64;
      if (tied.contains(byte) && evaluations > mostEvaluations) continue;
      model.set(byte.variable(), former);
      if (tied.contains(byte) && std::ranges::any_of(conditions, [&](solver::Expr each) {
            return evaluate(each, model) == 0;
          }))
        model.set(byte.variable(), chosen);
    }
  }
}

} // namespace

solver::Answer findInput(DebugTarget& debuggee, const interp::State& state,
                         const solver::PathCondition& conditions, solver::Expr query) {
  if (debuggee.environment.evaluator(query, debuggee.input.model) != 0)
    return solver::Sat{debuggee.input.model};
  solver::Answer answer = debuggee.solver.check(conditions, query, debuggee.input.model);
  auto* sat = std::get_if<solver::Sat>(&answer);
  if (!sat) return answer;
  interp::State witness = state;
  witness.condition = conditions.with(query);
  witness.model = sat->model;
  interp::Controller nobody;
  interp::ExecutionContext path(debuggee.environment, nobody, witness);
  if (debuggee.input.isUsersOwn) keepUsersBytes(debuggee, path);
  const Interruption::Limit limit(debuggee.interruption, debuggee.courtesySeconds());
  interp::chooseWitness(path, std::nullopt);
  restoreBytes(debuggee, conditions.with(query).conditions(), witness.model);
  return solver::Sat{witness.model};
}

Range rangeOf(DebugTarget& debuggee, const solver::PathCondition& conditions, solver::Expr expr,
              solver::Reading reading) {
  using solver::Op;

  const Term value(debuggee.terms, expr);
  const Bits all = solver::lowBits(value.width()), sign = solver::signBit(value.width());
  RangeSearch search(debuggee, conditions);
  Range range;
  // Its unsigned order is the value's own.
  Term key = value;
  solver::Interval bounds = expr.range();
  if (reading == solver::Reading::Signed) {
    key = value ^ value.like(sign);
    bounds = solver::orderedRange(Op::SLess, expr);
  } else if (reading == solver::Reading::Float) {
    const Interruption::Limit patience(debuggee.interruption, debuggee.courtesySeconds());
    const Term isNumber = value.apply(Op::FloatEqual, value);
    range.mayBeNan = search.canHold(!isNumber);
    range.isOnlyNan = !search.canHold(isNumber);
    range.isExact = search.isExact;
    if (range.isOnlyNan) return range;
    search.require(isNumber);
    key = value.isNegative().choose(~value, value | value.like(sign));
    bounds = {0, all};
  }
  // Comparisons of the value itself are what the solver's quick layers know.
  const auto isBelow = [&](Bits bound) {
    return reading == solver::Reading::Signed ? value.apply(Op::SLess, value.like(bound ^ sign))
                                              : key < key.like(bound);
  };
  RangeSearch downward = search;
  range.greatest =
      search.greatest(value, key, bounds.greatest, [&](Bits to) { return !isBelow(to); });
  range.least = downward.greatest(value, ~key, all - bounds.least,
                                  [&](Bits to) { return isBelow(all - to + 1); });
  range.isExact = search.isExact && downward.isExact;
  return range;
}

} // namespace breakpath::step
