#include "solver/layers/layers.h"
#include "solver/layers/minimal_core.h"
#include "solver/layers/restrictions.h"
#include "solver/layers/steering.h"

#include <algorithm>

namespace breakpath::solver {
namespace {

class RangeLayer : public Layer {
public:
  RangeLayer(Restrictions& restrictions, LayerPointer next)
      : restrictions_(restrictions), next_(std::move(next)) {}

  Answer solve(const Problem& problem) override {
    Model model = problem.start;
    steering_.restart(false);
    terms_.clear();
    for (const Expr condition : problem.query()) {
      const Expr term = restrictions_.of(condition).term;
      if (std::ranges::find(terms_, term) != terms_.end()) continue;
      if (terms_.size() == mostTerms) return next_->solve(problem);
      terms_.push_back(term);
      collect(term, problem);
      const auto isRefuted = [&](std::span<const Expr> some) { return leavesNoValue(term, some); };
      if (isRefuted(relevant_)) return Unsat{minimalCore<Expr>(relevant_, isRefuted)};
      const Bits present = steering_.evaluate(term, problem.start);
      const Bits chosen = allowed_.nearest(present, term.width());
      if (chosen != present) steering_.steer(term, chosen, problem.start, model);
    }
    if (satisfies(steering_.evaluate, model, problem.conditions)) return Sat{std::move(model)};
    return next_->solve(problem);
  }

private:
  /// Each term of the query costs a pass over the problem.
  static constexpr size_t mostTerms = 64;

  void collect(Expr term, const Problem& problem) {
    relevant_.clear();
    for (const std::span<const Expr> part : {problem.query(), problem.path()})
      for (const Expr condition : part)
        if (restrictions_.of(condition).term == term) relevant_.push_back(condition);
  }

  bool leavesNoValue(Expr term, std::span<const Expr> conditions) {
    allowed_.assign(term.node().values, term.width());
    for (const Expr condition : conditions) allowed_.intersect(restrictions_.of(condition).values);
    return allowed_.isEmpty();
  }

  Restrictions& restrictions_;
  LayerPointer next_;
  Steering steering_;
  ValueSet allowed_;
  std::vector<Expr> terms_;
  std::vector<Expr> relevant_;
};

} // namespace

LayerPointer rangeLayer(Restrictions& restrictions, LayerPointer next) {
  return std::make_unique<RangeLayer>(restrictions, std::move(next));
}

} // namespace breakpath::solver
