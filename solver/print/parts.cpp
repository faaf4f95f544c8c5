// What can be said of a formula that is too large to show.
#include "solver/print/c_syntax.h"

#include "solver/terms/walk.h"

#include <algorithm>
#include <unordered_map>

namespace breakpath::solver {

std::optional<Expr> withChoicesMade(Context& context, Expr expr, Evaluator& evaluate,
                                    const Model& model) {
  constexpr size_t mostNodes = 2000;
  const auto chosen = [&](Expr each) {
    while (each.op() == Op::IfThenElse)
      each = each.operand(evaluate(each.operand(0), model) ? 1 : 2);
    return each;
  };
  std::unordered_map<Expr, Expr> done;
  const Expr root = chosen(expr);
  for (std::vector<Expr> pending{root}; !pending.empty();) {
    if (done.size() + pending.size() > mostNodes) return std::nullopt;
    const Expr top = pending.back();
    std::vector<Expr> operands;
    for (const Expr operand : top.operands()) {
      const auto found = done.find(chosen(operand));
      if (found == done.end()) {
        pending.push_back(chosen(operand));
        break;
      }
      operands.push_back(found->second);
    }
    if (operands.size() < top.operands().size()) continue;
    done[top] = operands.empty() ? top : context.rebuild(top, operands);
    pending.pop_back();
  }
  return done.at(root);
}

std::vector<Expr> variablesOf(const std::vector<Expr>& formulas) {
  std::vector<Expr> variables;
  IdTable<char> isSeen;
  for (const Expr formula : formulas)
    walk(
        formula, [&](Expr each) -> bool { return isSeen[each.id()]; },
        [&](Expr each) {
          isSeen[each.id()] = true;
          if (each.op() == Op::Variable) variables.push_back(each);
        });
  std::ranges::sort(variables, {}, &Expr::id);
  return variables;
}

} // namespace breakpath::solver
