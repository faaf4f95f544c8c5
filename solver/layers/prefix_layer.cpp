// What parses a number has a formula over all the input, and Z3 takes seconds over it. But a few
// bytes can spell most answers, and with the others zero, the simplifier cuts the rest away.
#include "solver/layers/layers.h"
#include "solver/layers/problem_size.h"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_set>

namespace breakpath::solver {
namespace {

/// A short number, and then a sign and the digits of any int.
constexpr std::array<size_t, 2> prefixSizes{4, 11};

class PrefixLayer : public Layer {
public:
  PrefixLayer(Tools& tools, Context& context, LayerPointer next)
      : tools_(tools), context_(context), next_(std::move(next)) {}

  Answer solve(const Problem& problem) override {
    if (problem.variables.size() <= 2 * prefixSizes.back()) return next_->solve(problem);
    const ProblemSize whole(problem.conditions);
    for (const size_t size : prefixSizes)
      if (std::optional<Model> model = solveForPrefix(problem, whole, size))
        return Sat{std::move(*model)};
    return next_->solve(problem);
  }

private:
  std::optional<Model> solveForPrefix(const Problem& problem, const ProblemSize& whole,
                                      size_t size) {
    // Each condition is rebuilt by itself, and that cannot be interrupted.
    constexpr size_t mostWork = 300'000;
    if (!whole.isLarge() || whole.nodes * problem.conditions.size() > mostWork) return std::nullopt;
    Model start = problem.start;
    std::unordered_set<Expr> zeroed;
    size_t bytes = 0;
    for (const Expr variable : whole.variables) {
      if (variable.width() != 8 || bytes++ < size) continue;
      zeroed.insert(variable);
      start.set(variable.variable(), 0);
    }
    const auto valueOf = [&](Expr variable) {
      return zeroed.contains(variable) ? context_.constant(0, 8) : Expr();
    };

    std::vector<Expr> conditions;
    for (const Expr condition : problem.conditions) {
      const Expr narrowed = context_.substitute(condition, valueOf);
      if (narrowed.isFalse()) return std::nullopt;
      if (!narrowed.isTrue() && std::ranges::count(conditions, narrowed) == 0)
        conditions.push_back(narrowed);
    }
    const ProblemSize left(conditions);
    if (2 * left.nodes > whole.nodes) return std::nullopt;
    Answer answer = next_->solve({conditions, 0, left.variables, start});
    auto* sat = std::get_if<Sat>(&answer);
    if (!sat || !satisfies(tools_.evaluate, sat->model, problem.conditions)) return std::nullopt;
    return std::move(sat->model);
  }

  Tools& tools_;
  Context& context_;
  LayerPointer next_;
};

} // namespace

LayerPointer prefixLayer(Tools& tools, Context& context, LayerPointer next) {
  return std::make_unique<PrefixLayer>(tools, context, std::move(next));
}

} // namespace breakpath::solver
