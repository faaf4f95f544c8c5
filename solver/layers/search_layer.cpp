#include "solver/layers/layers.h"

#include <algorithm>

namespace breakpath::solver {
namespace {

class SearchLayer : public Layer {
public:
  SearchLayer(Tools& tools, const Cancellation& cancellation, LayerPointer next)
      : tools_(tools), cancellation_(cancellation), next_(std::move(next)) {}

  Answer solve(const Problem& problem) override {
    // Each move evaluates the whole problem, and all together should cost less than solving it.
    constexpr size_t mostWalks = 48;
    constexpr size_t budget = 4000;
    tape_.record(problem.conditions, budget);
    const int walks = static_cast<int>(std::clamp<size_t>(budget / tape_.size(), 4, mostWalks));
    tools_.steering.restart(true);
    for (int walk = 1; walk <= walks && !cancellation_.requested(); ++walk) {
      // Mostly short walks, and now and then a long one: 4, 8, 4, 16, 4, 8, 4, 32, ...
      const int moves = 4 * std::min(walk & -walk, 8);
      Model model = problem.start;
      for (int move = 0; move < moves; ++move) {
        const Expr broken = pickBroken(problem, model);
        if (!broken) return Sat{std::move(model)};
        const Model before = model;
        tools_.steering.steer(broken, 1, before, model);
        if (model.isSameAs(before) || tools_.steering.random(8) == 0) shake(problem, model);
      }
    }
    return next_->solve(problem);
  }

private:
  Expr pickBroken(const Problem& problem, const Model& model) {
    const size_t count = problem.conditions.size();
    const size_t first = tools_.steering.random(count);
    for (size_t i = 0; i < count; ++i) {
      const Expr condition = problem.conditions[(first + i) % count];
      if (tools_.evaluate(condition, model) == 0) return condition;
    }
    return {};
  }

  void shake(const Problem& problem, Model& model) {
    if (problem.variables.empty()) return;
    const Expr variable = problem.variables[tools_.steering.random(problem.variables.size())];
    model.set(variable.variable(),
              tools_.steering.random(~uint64_t{0}) & lowBits(variable.width()));
  }

  Tools& tools_;
  Tape tape_;
  const Cancellation& cancellation_;
  LayerPointer next_;
};

} // namespace

LayerPointer searchLayer(Tools& tools, const Cancellation& cancellation, LayerPointer next) {
  return std::make_unique<SearchLayer>(tools, cancellation, std::move(next));
}

} // namespace breakpath::solver
