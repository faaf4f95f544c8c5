#include "step/paths/simplify.h"

namespace breakpath::step {
namespace {

using solver::Expr;
using solver::Op;

constexpr size_t mostNodes = 400;
constexpr size_t mostQueries = 32;
constexpr uint32_t effort = 5;

class Simplifier {
public:
  Simplifier(DebugTarget& debuggee, const solver::PathCondition& conditions, Originals& originals)
      : debuggee_(debuggee), conditions_(conditions), originals_(originals) {}

  Expr simplify(Expr formula) {
    if (const auto known = done_.find(formula); known != done_.end()) return known->second;
    if (formula.operands().empty() || ++nodes_ > mostNodes) return formula;
    const Expr result = rebuilt(formula);
    if (result != formula && !result.operands().empty()) originals_[result] = formula;
    return done_[formula] = result;
  }

private:
  Expr rebuilt(Expr formula) {
    if (formula.op() == Op::IfThenElse)
      if (const std::optional<bool> answer = onlyAnswerTo(formula.operand(0)))
        return simplify(formula.operand(*answer ? 1 : 2));
    // The operands of `&&` and `||`.
    const bool joinsConditions =
        formula.width() == 1 && (formula.op() == Op::And || formula.op() == Op::Or);
    std::vector<Expr> operands;
    for (const Expr operand : formula.operands()) {
      const std::optional<bool> answer = joinsConditions ? onlyAnswerTo(operand) : std::nullopt;
      operands.push_back(answer ? debuggee_.terms.boolean(*answer) : simplify(operand));
    }
    return debuggee_.terms.rebuild(formula, operands);
  }

  std::optional<bool> onlyAnswerTo(Expr condition) {
    const auto [entry, isNew] = answers_.try_emplace(condition);
    if (!isNew || answers_.size() > mostQueries) return entry->second;
    const solver::Model& model = debuggee_.input.model;
    const bool holds = debuggee_.environment.evaluator(condition, model) != 0;
    const Expr opposite = holds ? debuggee_.terms.unary(Op::Not, condition) : condition;
    if (std::holds_alternative<solver::Unsat>(
            debuggee_.solver.check(conditions_, opposite, model, effort)))
      entry->second = holds;
    return entry->second;
  }

  DebugTarget& debuggee_;
  const solver::PathCondition& conditions_;
  Originals& originals_;
  std::unordered_map<Expr, Expr> done_;
  std::unordered_map<Expr, std::optional<bool>> answers_;
  size_t nodes_ = 0;
};

} // namespace

Expr simplifyUnder(DebugTarget& debuggee, const solver::PathCondition& conditions, Expr formula,
                   Originals& originals) {
  constexpr double mostSeconds = 0.2;
  const Interruption::Limit patience(debuggee.interruption, mostSeconds);
  return Simplifier(debuggee, conditions, originals).simplify(formula);
}

} // namespace breakpath::step
