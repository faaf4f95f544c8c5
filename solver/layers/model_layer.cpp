#include "solver/layers/layers.h"

#include <algorithm>
#include <unordered_map>

namespace breakpath::solver {
namespace {

/// A few models, the most recently useful first.
class Shelf {
public:
  void add(const Model& model, size_t capacity) {
    if (models_.size() == capacity) models_.pop_back();
    models_.insert(models_.begin(), model);
  }

  const Model* find(Evaluator& evaluate, std::span<const Expr> conditions) {
    const auto found = std::ranges::find_if(
        models_, [&](const Model& model) { return satisfies(evaluate, model, conditions); });
    if (found == models_.end()) return nullptr;
    std::rotate(models_.begin(), found, found + 1);
    return models_.data();
  }

private:
  std::vector<Model> models_;
};

class ModelLayer : public Layer {
public:
  ModelLayer(Tools& tools, LayerPointer next) : next_(std::move(next)), evaluate_(tools.evaluate) {}

  Answer solve(const Problem& problem) override {
    if (byQuery_.size() == mostQueries) byQuery_.clear();
    // The same branch comes up on many paths, often far apart in time.
    Shelf& ofThisQuery = byQuery_[problem.conditions.back()];
    for (Shelf* shelf : {&ofThisQuery, &recent_}) {
      if (const Model* earlier = shelf->find(evaluate_, problem.conditions))
        return Sat{problem.withValuesOf(*earlier)};
    }
    Answer answer = next_->solve(problem);
    if (const auto* sat = std::get_if<Sat>(&answer)) {
      ofThisQuery.add(sat->model, 4);
      recent_.add(sat->model, 16);
    }
    return answer;
  }

private:
  static constexpr size_t mostQueries = 2048;

  LayerPointer next_;
  Evaluator& evaluate_;
  Shelf recent_;
  std::unordered_map<Expr, Shelf> byQuery_;
};

} // namespace

LayerPointer modelLayer(Tools& tools, LayerPointer next) {
  return std::make_unique<ModelLayer>(tools, std::move(next));
}

} // namespace breakpath::solver
