#include "solver/layers/layers.h"
#include "solver/layers/steering.h"

namespace breakpath::solver {
namespace {

class SearchLayer : public Layer {
public:
  explicit SearchLayer(LayerPointer next) : next_(std::move(next)) {}

  Answer solve(const Problem& problem) override {
    // All of these together cost less than Z3 takes to read the problem.
    constexpr int walks = 8;
    constexpr int movesPerWalk = 16;
    steering_.restart(true);
    for (int walk = 0; walk < walks; ++walk) {
      Model model = problem.start;
      for (int move = 0; move < movesPerWalk; ++move) {
        const Expr broken = pickBroken(problem, model);
        if (!broken) return Sat{std::move(model)};
        const Model before = model;
        steering_.steer(broken, 1, before, model);
        if (model.isSameAs(before) || steering_.random(8) == 0) shake(problem, model);
      }
    }
    return next_->solve(problem);
  }

private:
  Expr pickBroken(const Problem& problem, const Model& model) {
    const size_t count = problem.conditions.size();
    const size_t first = steering_.random(count);
    for (size_t i = 0; i < count; ++i) {
      const Expr condition = problem.conditions[(first + i) % count];
      if (steering_.evaluate(condition, model) == 0) return condition;
    }
    return {};
  }

  void shake(const Problem& problem, Model& model) {
    if (problem.variables.empty()) return;
    const Expr variable = problem.variables[steering_.random(problem.variables.size())];
    model.set(variable.variable(), steering_.random(~uint64_t{0}) & lowBits(variable.width()));
  }

  LayerPointer next_;
  Steering steering_;
};

} // namespace

LayerPointer searchLayer(LayerPointer next) {
  return std::make_unique<SearchLayer>(std::move(next));
}

} // namespace breakpath::solver
