#include "solver/functions.h"
#include "solver/layers/abstraction.h"
#include "solver/terms/tape.h"

#include <algorithm>
#include <cmath>

namespace breakpath::solver {
namespace {

class RefinementLayer : public Layer {
public:
  RefinementLayer(Tools& tools, Context& context, const Effort& effort, LayerPointer next)
      : evaluate_(tools.evaluate), context_(context), effort_(effort), next_(std::move(next)) {}

  Answer solve(const Problem& problem) override {
    if (!hasCall(problem.conditions, [](unsigned) { return true; })) return next_->solve(problem);
    if (std::optional<Answer> answer = tryEveryInput(problem)) return std::move(*answer);
    Abstraction abstraction(context_, evaluate_, problem, [&](Expr call, size_t ordinal) {
      if (call.op() != Op::Call) return Expr{};
      return unknownFor(context_, "call", ordinal, call.width());
    });
    for (const Abstraction::StandIn& each : abstraction.standIns())
      for (const Expr fact : factsOf(context_, each.call, each.operands, each.result))
        abstraction.add(fact);
    constexpr unsigned mostRounds = 32;
    constexpr unsigned effortOfRound = 40;
    const unsigned rounds =
        effort_ ? std::min(*effort_ / effortOfRound + 1, mostRounds) : mostRounds;
    for (unsigned round = 0; round < rounds; ++round) {
      Answer answer = abstraction.solve(*next_);
      const auto* sat = std::get_if<Sat>(&answer);
      if (!sat) return answer;
      Model model = abstraction.original(sat->model);
      if (satisfies(evaluate_, model, problem.conditions)) return Sat{std::move(model)};
      for (const Abstraction::StandIn& each : abstraction.standIns())
        refine(abstraction, each, sat->model);
    }
    return Unknown{"it cannot work back through `" +
                   nameOfFunction(abstraction.standIns().back().call.function()) + "`"};
  }

private:
  /// Tells what the real function gives for the operands of this model.
  void refine(Abstraction& abstraction, const Abstraction::StandIn& standIn, const Model& model) {
    const unsigned function = standIn.call.function();
    const unsigned width = standIn.call.width();
    std::array<Bits, 3> values{};
    std::ranges::transform(standIn.operands, values.begin(),
                           [&](Expr operand) { return evaluate_(operand, model); });
    const Bits real = applyFunction(function, values, width);
    const Bits guessed = evaluate_(standIn.result, model);
    if (real == guessed) return;
    const auto addRule = [&](Expr premise, Expr conclusion) {
      abstraction.add(context_.binary(Op::Or, context_.unary(Op::Not, premise), conclusion));
    };
    addRule(abstraction.hasOperands(standIn, values),
            context_.binary(Op::Equal, standIn.result, context_.constant(real, width)));
    if (!isSquareRoot(function)) return;
    const auto atMost = [&](Expr left, Expr right) {
      return context_.binary(Op::FloatLessEqual, left, right);
    };
    const Expr operand = standIn.operands[0];
    const long double wanted = floatOf(guessed, width);
    const long double whole = std::floor(wanted);
    for (const long double root : {(wanted + floatOf(real, width)) / 2, wanted, whole, whole + 1}) {
      if (!std::isfinite(root) || root <= 0) continue;
      const Bits square = bitsOf(root * root, width);
      for (const Bits point : {square, bitsOf(root * root * (1 - 1e-6L), width)}) {
        const Expr at = context_.constant(point, width);
        const Expr result = context_.constant(applyFunction(function, {point}, width), width);
        const Expr isNatural = atMost(context_.constant(0, width), operand);
        addRule(atMost(at, operand), atMost(result, standIn.result));
        addRule(context_.binary(Op::And, isNatural, atMost(operand, at)),
                atMost(standIn.result, result));
      }
    }
  }

  /// Nothing if there are too many.
  std::optional<Answer> tryEveryInput(const Problem& problem) {
    constexpr unsigned mostBits = 18;
    constexpr size_t mostSteps = 1 << 26;
    unsigned bits = 0;
    for (const Expr variable : problem.variables) bits += variable.width();
    if (bits > mostBits || !Tape().record(problem.conditions, mostSteps >> bits))
      return std::nullopt;
    Model model = problem.start;
    for (uint64_t input = 0; input >> bits == 0; ++input) {
      for (uint64_t rest = input; const Expr variable : problem.variables) {
        model.set(variable.variable(), rest & lowBits(variable.width()));
        rest >>= variable.width();
      }
      if (std::ranges::all_of(problem.conditions,
                              [&](Expr each) { return evaluate_(each, model); }))
        return Sat{std::move(model)};
    }
    return Unsat{{problem.conditions.begin(), problem.conditions.end()}};
  }

  Evaluator& evaluate_;
  Context& context_;
  const Effort& effort_;
  LayerPointer next_;
};

} // namespace

LayerPointer refinementLayer(Tools& tools, Context& context, const Effort& effort,
                             LayerPointer next) {
  return std::make_unique<RefinementLayer>(tools, context, effort, std::move(next));
}

} // namespace breakpath::solver
