#include "solver/layers/layers.h"
#include "solver/layers/minimal_core.h"
#include "solver/layers/order_graph.h"
#include "solver/terms/semantics.h"

#include <algorithm>

namespace breakpath::solver {
namespace {

Expr withoutNot(Expr condition) {
  return condition.op() == Op::Not ? condition.operand(0) : condition;
}

/// The order of the newest comparison, or nothing unless some comparison has no constant.
std::optional<Op> orderAmong(std::span<const Expr> conditions) {
  Op less = Op::ULess;
  bool relatesTerms = false;
  for (Expr condition : conditions) {
    condition = withoutNot(condition);
    const Op op = condition.op();
    if (op != Op::Equal && op != Op::ULess && op != Op::SLess) continue;
    if (op != Op::Equal) less = op;
    relatesTerms |= !condition.operand(1).isConstant();
  }
  return relatesTerms ? std::optional(less) : std::nullopt;
}

/// Whether a term of the query is compared with another term. If not, the graph cannot help.
bool relatesQuery(const Problem& problem) {
  constexpr size_t fewConditions = 4;
  if (problem.query().size() > fewConditions) return true;
  return std::ranges::any_of(problem.conditions, [&](Expr condition) {
    const Expr relation = withoutNot(condition);
    if (!isComparison(relation.op()) || relation.operand(1).isConstant()) return false;
    return std::ranges::any_of(problem.query(), [&](Expr query) {
      const std::span<const Expr> terms = withoutNot(query).operands();
      return std::ranges::find_first_of(terms, relation.operands()) != terms.end();
    });
  });
}

class OrderLayer : public Layer {
public:
  OrderLayer(Tools& tools, LayerPointer next) : tools_(tools), next_(std::move(next)) {}

  Answer solve(const Problem& problem) override {
    const std::optional<Op> less = orderAmong(problem.conditions);
    if (!less || !relatesQuery(problem)) return next_->solve(problem);
    const auto isRefuted = [&](std::span<const Expr> conditions) {
      graph_.build(conditions, *less);
      return graph_.isContradictory();
    };
    ordered_.assign(problem.query().begin(), problem.query().end());
    ordered_.insert(ordered_.end(), problem.path().begin(), problem.path().end());
    if (isRefuted(ordered_)) return Unsat{minimalCore<Expr>(ordered_, isRefuted)};
    if (std::optional<Model> model = fittingModel(problem)) return Sat{std::move(*model)};
    return next_->solve(problem);
  }

private:
  std::optional<Model> fittingModel(const Problem& problem) {
    const std::span<const Expr> terms = graph_.terms();
    values_.clear();
    for (const Expr term : terms) values_.push_back(tools_.evaluate(term, problem.start));
    if (!graph_.fit(values_)) return std::nullopt;
    Model model = problem.start;
    tools_.steering.restart(false);
    for (size_t i = 0; i < terms.size(); ++i)
      if (values_[i] != tools_.evaluate(terms[i], problem.start))
        tools_.steering.steer(terms[i], values_[i], problem.start, model);
    if (!satisfies(tools_.evaluate, model, problem.conditions)) return std::nullopt;
    return model;
  }

  Tools& tools_;
  LayerPointer next_;
  OrderGraph graph_;
  std::vector<Expr> ordered_;
  std::vector<Bits> values_;
};

} // namespace

LayerPointer orderLayer(Tools& tools, LayerPointer next) {
  return std::make_unique<OrderLayer>(tools, std::move(next));
}

} // namespace breakpath::solver
