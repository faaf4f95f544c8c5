#include "solver/layers/layers.h"
#include "solver/layers/minimal_core.h"
#include "solver/layers/node_copy.h"
#include "solver/terms/bounds.h"
#include "solver/terms/semantics.h"

#include <algorithm>

namespace breakpath::solver {
namespace {

class IntervalLayer : public Layer {
public:
  IntervalLayer(Tools& tools, LayerPointer next) : tools_(tools), next_(std::move(next)) {}

  Answer solve(const Problem& problem) override {
    constexpr size_t longestTape = 500;
    if (!tape_.record(problem.conditions, longestTape) &&
        !tape_.record(problem.query(), longestTape))
      return next_->solve(problem);
    std::vector<Expr> relevant;
    for (const std::span<const Expr> part : {problem.query(), problem.path()})
      for (const Expr condition : part)
        if (tape_.contains(tools_.restrictions.of(condition).term)) relevant.push_back(condition);
    const auto isRefuted = [&](std::span<const Expr> some) { return leavesNoValue(some); };
    if (!isRefuted(relevant)) return next_->solve(problem);
    return Unsat{minimalCore<Expr>(relevant, isRefuted)};
  }

private:
  /// Works out the bounds of every node again, on copies, as if the conditions held.
  bool leavesNoValue(std::span<const Expr> conditions) {
    assumed_.clear();
    for (const Expr condition : conditions) {
      const Restriction& restriction = tools_.restrictions.of(condition);
      assumed_.emplace_back(tape_.positionOf(restriction.term), &restriction.values);
    }
    std::ranges::sort(assumed_, {}, &Assumption::first);
    copies_.resize(tape_.size());
    auto next = assumed_.begin();
    for (size_t position = 0; next != assumed_.end(); ++position) {
      Node& node = boundedCopy(position);
      if (next->first == position) {
        allowed_.assign(node.values, node.width);
        for (; next != assumed_.end() && next->first == position; ++next)
          allowed_.intersect(*next->second);
        if (allowed_.isEmpty()) return true;
        node.values = allowed_.cover(node.width);
        node.possibleOnes &= lowBits(bitLength(Expr(&node).range().greatest));
      }
      foldIfSettled(node);
    }
    return false;
  }

  Node& boundedCopy(size_t position) {
    const Tape::Step& step = tape_[position];
    Node& node = copies_[position] = step.expr.node();
    if (node.operandCount == 0) return node;
    for (size_t i = 0; i < node.operandCount; ++i)
      node.operands[i] = Expr(&copies_[step.operands[i]]);
    inferBoundsOfCopy(node, step.expr);
    return node;
  }

  /// A position on the tape, and the values allowed there.
  using Assumption = std::pair<uint32_t, const ValueSet*>;

  Tools& tools_;
  LayerPointer next_;
  Tape tape_;
  std::vector<Node> copies_;
  std::vector<Assumption> assumed_;
  ValueSet allowed_;
};

} // namespace

LayerPointer intervalLayer(Tools& tools, LayerPointer next) {
  return std::make_unique<IntervalLayer>(tools, std::move(next));
}

} // namespace breakpath::solver
