#include "solver/layers/layers.h"
#include "solver/terms/walk.h"

#include <algorithm>
#include <unordered_map>

namespace breakpath::solver {
namespace {

class SubsetLayer : public Layer {
public:
  explicit SubsetLayer(LayerPointer next) : next_(std::move(next)) {}

  Answer solve(const Problem& problem) override {
    if (const std::vector<Expr>* core = coreWithin(problem)) return Unsat{*core};
    Answer answer = next_->solve(problem);
    if (const auto* unsat = std::get_if<Unsat>(&answer)) remember(unsat->core);
    return answer;
  }

private:
  using Core = std::shared_ptr<const std::vector<Expr>>;
  static constexpr size_t coresPerCondition = 64;

  /// The path is satisfiable, so only cores that have a condition of the query can fit.
  const std::vector<Expr>* coreWithin(const Problem& problem) {
    ++problems_;
    for (const Expr condition : problem.conditions) lastSeenIn_[condition.id()] = problems_;
    const auto isPresent = [&](Expr condition) { return lastSeenIn_[condition.id()] == problems_; };
    for (const Expr condition : problem.query()) {
      const auto found = cores_.find(condition);
      if (found == cores_.end()) continue;
      for (const Core& core : found->second)
        if (std::ranges::all_of(*core, isPresent)) return core.get();
    }
    return nullptr;
  }

  void remember(const std::vector<Expr>& conditions) {
    const Core core = std::make_shared<const std::vector<Expr>>(conditions);
    for (const Expr condition : conditions) {
      std::vector<Core>& cores = cores_[condition];
      if (cores.size() == coresPerCondition) cores.erase(cores.begin());
      cores.push_back(core);
    }
  }

  LayerPointer next_;
  std::unordered_map<Expr, std::vector<Core>> cores_;
  IdTable<uint64_t> lastSeenIn_;
  uint64_t problems_ = 0;
};

} // namespace

LayerPointer subsetLayer(LayerPointer next) {
  return std::make_unique<SubsetLayer>(std::move(next));
}

} // namespace breakpath::solver
