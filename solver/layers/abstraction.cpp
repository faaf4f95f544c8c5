#include "solver/layers/abstraction.h"

#include "solver/terms/tape.h"
#include "solver/terms/walk.h"

#include <algorithm>
#include <unordered_set>

namespace breakpath::solver {

Abstraction::Abstraction(Context& context, Evaluator& evaluate, const Problem& problem,
                         const std::function<Expr(Expr, size_t)>& replace)
    : context_(context), evaluate_(evaluate), problem_(problem), start_(problem.start) {
  std::unordered_map<Expr, Expr> results;
  const auto isDone = [&](Expr expr) { return !expr.usesFloats() || results.contains(expr); };
  const auto resultOf = [&](Expr expr) { return expr.usesFloats() ? results.at(expr) : expr; };
  for (const Expr condition : problem.conditions) {
    walk(condition, isDone, [&](Expr expr) {
      std::vector<Expr> operands;
      std::ranges::transform(expr.operands(), std::back_inserter(operands), resultOf);
      const Expr result = replace(expr, standIns_.size());
      results.emplace(expr, result ? result : context.rebuild(expr, operands));
      if (!result) return;
      if (result.op() == Op::Variable) start_.set(result.variable(), evaluate(expr, problem.start));
      standIns_.push_back({expr, std::move(operands), result});
    });
    conditions_.push_back(resultOf(condition));
  }
}

void Abstraction::add(Expr condition) { conditions_.push_back(condition); }

Expr Abstraction::hasOperands(const StandIn& standIn, const std::array<Bits, 3>& values) const {
  Expr all = context_.boolean(true);
  for (size_t at = 0; const Expr operand : standIn.operands) {
    const Expr value = context_.constant(values.at(at++), operand.width());
    all = context_.binary(Op::And, all, context_.binary(Op::Equal, operand, value));
  }
  return all;
}

Answer Abstraction::solve(Layer& layer) const {
  const auto originalsOf = [&](std::span<const Expr> core) {
    Unsat unsat;
    for (size_t at = 0; at < problem_.conditions.size(); ++at)
      if (std::ranges::count(core, conditions_[at]) > 0)
        unsat.core.push_back(problem_.conditions[at]);
    return unsat;
  };
  std::vector<Expr> ordered, failing;
  std::unordered_set<Expr> seen;
  for (const Expr condition : conditions_) {
    if (condition.isFalse()) return originalsOf({&condition, 1});
    if (!condition.isTrue() && seen.insert(condition).second)
      (evaluate_(condition, start_) != 0 ? ordered : failing).push_back(condition);
  }
  if (failing.empty()) return Sat{start_};
  ordered.insert(ordered.end(), failing.begin(), failing.end());
  Tape tape;
  tape.record(ordered);
  std::vector<Expr> variables;
  for (size_t at = 0; at < tape.size(); ++at)
    if (tape[at].expr.op() == Op::Variable) variables.push_back(tape[at].expr);
  Answer answer = layer.solve({ordered, ordered.size() - failing.size(), variables, start_});
  if (const auto* unsat = std::get_if<Unsat>(&answer)) return originalsOf(unsat->core);
  return answer;
}

Expr unknownFor(Context& context, std::string_view kind, size_t ordinal, unsigned width) {
  // A name has one width for good.
  return context.variable(std::string(kind) + " " + std::to_string(ordinal * 256 + width), width);
}

bool hasCall(std::span<const Expr> conditions, bool (*isWanted)(unsigned)) {
  std::unordered_set<Expr> seen;
  bool isFound = false;
  const auto isDone = [&](Expr expr) {
    return isFound || !expr.usesFloats() || seen.contains(expr);
  };
  for (const Expr condition : conditions)
    walk(condition, isDone, [&](Expr expr) {
      seen.insert(expr);
      isFound |= expr.op() == Op::Call && isWanted(expr.function());
    });
  return isFound;
}

} // namespace breakpath::solver
