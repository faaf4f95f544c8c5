#include "solver/layers/layers.h"

#include <algorithm>

namespace breakpath::solver {
namespace {

class RangeLayer : public Layer {
public:
  RangeLayer(Tools& tools, LayerPointer next) : tools_(tools), next_(std::move(next)) {}

  Answer solve(const Problem& problem) override {
    Model model = problem.start;
    tools_.steering.restart(false);
    terms_.clear();
    for (const Expr condition : problem.query()) {
      const Expr term = tools_.restrictions.of(condition).term;
      if (std::ranges::find(terms_, term) != terms_.end()) continue;
      if (terms_.size() == mostTerms) return next_->solve(problem);
      terms_.push_back(term);
      collect(term, problem);
      if (allowed_.isEmpty()) return Unsat{coreFor(term)};
      const Bits present = tools_.evaluate(term, problem.start);
      const Bits chosen = allowed_.nearest(present, term.width());
      if (chosen != present) tools_.steering.steer(term, chosen, problem.start, model);
    }
    if (satisfies(tools_.evaluate, model, problem.conditions)) return Sat{std::move(model)};
    return next_->solve(problem);
  }

private:
  /// Each term of the query costs a pass over the problem.
  static constexpr size_t mostTerms = 64;

  /// Finds the values that the term may have, and the conditions that have taken some away.
  void collect(Expr term, const Problem& problem) {
    relevant_.clear();
    allowed_.assign(term.node().values, term.width());
    for (const std::span<const Expr> part : {problem.query(), problem.path()})
      for (const Expr condition : part) {
        const Restriction& restriction = tools_.restrictions.of(condition);
        if (restriction.term != term || allowed_.isWithin(restriction.values)) continue;
        relevant_.push_back(condition);
        allowed_.intersect(restriction.values);
        if (allowed_.isEmpty()) return;
      }
  }

  /// Those of `relevant_` that are needed, with earlier ones preferred. A large `switch` needs
  /// hundreds, so this takes one pass each way.
  std::vector<Expr> coreFor(Expr term) {
    std::vector<ValueSet> before{{term.node().values, term.width()}};
    for (const Expr condition : relevant_)
      before.emplace_back(ValueSet(before.back()))
          .intersect(tools_.restrictions.of(condition).values);
    std::vector<Expr> core;
    allowed_ = before.front();
    for (size_t i = relevant_.size(); i-- > 0;) {
      before[i].intersect(allowed_);
      if (before[i].isEmpty()) continue;
      core.push_back(relevant_[i]);
      allowed_.intersect(tools_.restrictions.of(relevant_[i]).values);
    }
    return core;
  }

  Tools& tools_;
  LayerPointer next_;
  ValueSet allowed_;
  std::vector<Expr> terms_;
  std::vector<Expr> relevant_;
};

} // namespace

LayerPointer rangeLayer(Tools& tools, LayerPointer next) {
  return std::make_unique<RangeLayer>(tools, std::move(next));
}

} // namespace breakpath::solver
