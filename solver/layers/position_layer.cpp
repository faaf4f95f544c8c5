#include "solver/layers/abstraction.h"
#include "solver/terms/tape.h"
#include "solver/terms/walk.h"

namespace breakpath::solver {
namespace {

/// A long chain of choices among constants, as in "the first place that holds a blank".
bool isPosition(Expr term) {
  constexpr unsigned longChain = 12;
  for (unsigned links = 0; links < longChain; ++links) {
    if (term.op() != Op::IfThenElse) return false;
    const bool isFirstConstant = term.operand(1).isConstant();
    if (!isFirstConstant && !term.operand(2).isConstant()) return false;
    term = term.operand(isFirstConstant ? 2 : 1);
  }
  return true;
}

class PositionLayer : public Layer {
public:
  PositionLayer(Tools& tools, Context& context, const Effort& effort,
                const BackEndMaker& makeBackEnd, LayerPointer next)
      : evaluate_(tools.evaluate), context_(context), effortOfQuery_(effort),
        arithmetic_(makeBackEnd(effort_)), next_(std::move(next)) {}

  Answer solve(const Problem& problem) override {
    constexpr uint32_t mostEffort = 100;
    effort_ = std::min(effortOfQuery_.value_or(mostEffort), mostEffort);
    if (std::optional<Abstraction> outline = outlineOf(problem))
      if (Answer answer = outline->solve(*arithmetic_); std::holds_alternative<Unsat>(answer))
        return answer;
    return next_->solve(problem);
  }

private:
  /// Nothing if the query speaks of no position, or of much else.
  std::optional<Abstraction> outlineOf(const Problem& problem) {
    constexpr size_t mostTerms = 400;
    std::unordered_map<Expr, Expr> outlines;
    std::vector<Expr> bounds;
    Model start = problem.start;
    size_t termsLeft = 0;
    const auto isDone = [&](Expr term) {
      if (termsLeft == 0 || outlines.contains(term)) return true;
      if (!isPosition(term)) return false;
      const unsigned width = term.width();
      const Expr unknown = unknownFor(context_, "position", bounds.size(), width);
      const Expr greatest = context_.constant(term.range().greatest, width);
      start.set(unknown.variable(), evaluate_(term, problem.start));
      bounds.push_back(context_.binary(Op::ULessEqual, unknown, greatest));
      outlines.emplace(term, unknown);
      return true;
    };
    std::vector<Expr> conditions(problem.conditions.size(), context_.boolean(true));
    for (size_t at = conditions.size(); at-- > 0;) {
      const Expr condition = problem.conditions[at];
      if (at + 1 == problem.known && bounds.empty()) return std::nullopt;
      if (condition.usesFloats()) continue;
      termsLeft = mostTerms;
      walk(condition, isDone, [&](Expr term) {
        if (termsLeft == 0) return;
        --termsLeft;
        std::vector<Expr> operands;
        for (const Expr operand : term.operands()) operands.push_back(outlines.at(operand));
        const bool isSame = std::ranges::equal(operands, term.operands());
        outlines.emplace(term, isSame ? term : context_.rebuild(term, operands));
      });
      if (const auto outline = outlines.find(condition);
          outline != outlines.end() && tape_.record({&outline->second, 1}, mostTerms))
        conditions[at] = outline->second;
      else if (at >= problem.known)
        return std::nullopt;
    }
    if (bounds.empty()) return std::nullopt;
    conditions.insert(conditions.end(), bounds.begin(), bounds.end());
    return Abstraction(context_, evaluate_, problem, std::move(conditions), std::move(start));
  }

  Evaluator& evaluate_;
  Context& context_;
  const Effort& effortOfQuery_;
  Effort effort_;
  LayerPointer arithmetic_, next_;
  Tape tape_;
};

} // namespace

LayerPointer positionLayer(Tools& tools, Context& context, const Effort& effort,
                           const BackEndMaker& makeBackEnd, LayerPointer next) {
  return std::make_unique<PositionLayer>(tools, context, effort, makeBackEnd, std::move(next));
}

} // namespace breakpath::solver
