#include "solver/functions.h"
#include "solver/layers/abstraction.h"
#include "solver/layers/limits.h"
#include "solver/terms/walk.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <ranges>
#include <unordered_map>

namespace breakpath::solver {
namespace {

bool isNumberInText(Expr term) { return term.op() == Op::Call && readsText(term.function()); }

/// Texts for numbers near this one, and for some usual ones, the shortest first.
std::vector<std::string> spellingsNear(long double wanted) {
  std::vector<std::string> texts{"0",   "1",    "2",    "5",    "9",     ".5",    "10",  "50", "99",
                                 "1e9", "1e-9", "1e30", "1e99", "1e-99", "1e999", "inf", "nan"};
  wanted = std::fabs(wanted);
  constexpr int mostDigits = 21;
  for (int digits = 1; digits <= mostDigits && std::isfinite(wanted) && wanted > 0; ++digits) {
    const long double step = std::pow(10.0L, std::floor(std::log10(wanted)) + 1 - digits);
    for (const long double near : {wanted, wanted + step, wanted - step}) {
      std::array<char, 64> text{};
      if (near <= 0 || !std::isfinite(near)) continue;
      std::snprintf(text.data(), text.size(), "%.*Lg", digits, near);
      std::string spelled = text.data();
      std::erase(spelled, '+');
      if (const size_t zero = spelled.find("e0"); zero != std::string::npos)
        spelled.erase(zero + 1, 1);
      texts.push_back(std::move(spelled));
    }
  }
  std::ranges::sort(texts, {},
                    [](const std::string& text) { return std::pair(text.size(), text); });
  texts.erase(std::ranges::unique(texts).begin(), texts.end());
  return texts;
}

class SpellingLayer : public Layer {
public:
  SpellingLayer(Tools& tools, Context& context, const Limits& limits, LayerPointer next)
      : evaluate_(tools.evaluate), context_(context), limits_(limits), next_(std::move(next)) {}

  Answer solve(const Problem& problem) override {
    if (!hasCall(problem.conditions, readsText)) return next_->solve(problem);
    if (limits_.cancellation.requested()) return limits_.reasonForStop();
    const Abstraction free(context_, evaluate_, problem, [&](Expr call, size_t ordinal) {
      if (!isNumberInText(call)) return Expr{};
      return unknownFor(context_, "number", ordinal, call.width());
    });
    Answer answer = free.solve(*next_);
    const auto* sat = std::get_if<Sat>(&answer);
    if (!sat) return answer;
    if (Model model = free.original(sat->model); satisfies(evaluate_, model, problem.conditions))
      return Sat{std::move(model)};
    // Other conditions may rule a spelling out, as by its length.
    constexpr unsigned mostTries = 3;
    for (unsigned skipped = 0; skipped < mostTries; ++skipped)
      if (std::optional<Model> model = spell(problem, free, sat->model, skipped))
        return Sat{std::move(*model)};
    return limits_.effort ? Limits::outOfEffort() : next_->solve(problem);
  }

private:
  using Texts = std::map<std::array<uint32_t, 3>, std::array<Bits, 3>>;

  /// A number and its `errno` are two calls on one text.
  static Texts::key_type textOf(Expr call) {
    return {call.operand(0).id(), call.operand(1).id(), call.operand(2).id()};
  }

  /// The conditions with all but the numbers as in `model`. That folds away the scanning of the
  /// text, which is most of them.
  std::vector<Expr> onNumbersAlone(const Abstraction& free, const Model& model) {
    // Null for what depends on no number.
    std::unordered_map<Expr, Expr> results;
    for (const Abstraction::StandIn& each : free.standIns())
      results.emplace(each.result, each.result);
    const auto resultOf = [&](Expr expr) {
      const Expr result = results.at(expr);
      return result ? result : context_.constant(evaluate_(expr, model), expr.width());
    };
    std::vector<Expr> conditions;
    for (const Expr condition : free.conditions()) {
      walk(
          condition, [&](Expr expr) { return results.contains(expr); },
          [&](Expr expr) {
            std::vector<Expr> operands;
            if (std::ranges::any_of(expr.operands(),
                                    [&](Expr each) { return bool(results.at(each)); }))
              std::ranges::transform(expr.operands(), std::back_inserter(operands), resultOf);
            results.emplace(expr, operands.empty() ? Expr{} : context_.rebuild(expr, operands));
          });
      conditions.push_back(resultOf(condition));
    }
    return conditions;
  }

  /// Gives each number in turn a text that keeps the conditions true, after `skipped` that do. An
  /// `errno` may need a text that no condition on the number asks for, so all calls count.
  Texts chooseTexts(const Abstraction& free, Model model, unsigned skipped) {
    const std::vector<Expr> conditions = onNumbersAlone(free, model);
    Texts texts;
    for (const Abstraction::StandIn& each : free.standIns()) {
      if (texts.contains(textOf(each.call)) || limits_.cancellation.requested()) continue;
      const auto isSameText = [&](const auto& other) {
        return textOf(other.call) == textOf(each.call);
      };
      long double wanted = 0;
      for (const auto& other : free.standIns() | std::views::filter(isSameText))
        if (!givesError(other.call.function()))
          wanted = floatOf(model[other.result.variable()], other.call.width());
      Model chosen = model;
      unsigned fitting = 0;
      for (const std::string& text : spellingsNear(wanted)) {
        Model trial = model;
        for (const auto& other : free.standIns() | std::views::filter(isSameText))
          trial.set(other.result.variable(),
                    applyFunction(other.call.function(), packText(text), other.call.width()));
        if (!satisfies(evaluate_, trial, conditions)) continue;
        texts[textOf(each.call)] = packText(text);
        chosen = std::move(trial);
        if (fitting++ == skipped * skipped * 2) break;
      }
      model = std::move(chosen);
    }
    return texts;
  }

  /// With each number a constant, what is left is a problem on bytes.
  std::optional<Model> spell(const Problem& problem, const Abstraction& free, const Model& numbers,
                             unsigned skipped) {
    const Texts texts = chooseTexts(free, numbers, skipped);
    if (!std::ranges::all_of(free.standIns(),
                             [&](const auto& each) { return texts.contains(textOf(each.call)); }))
      return std::nullopt;
    Abstraction spelled(context_, evaluate_, problem, [&](Expr call, size_t) {
      if (!isNumberInText(call)) return Expr{};
      return context_.constant(applyFunction(call.function(), texts.at(textOf(call)), call.width()),
                               call.width());
    });
    for (const Abstraction::StandIn& each : spelled.standIns()) {
      // Where the model reads no number there, the input should stay free to have none.
      const bool isEmpty = evaluate_(each.operands[0], numbers) == 0;
      if (!isEmpty || skipped > 0)
        spelled.add(spelled.hasOperands(each, texts.at(textOf(each.call))));
    }
    const Answer answer = spelled.solve(*next_);
    const auto* sat = std::get_if<Sat>(&answer);
    if (!sat) return std::nullopt;
    Model model = spelled.original(sat->model);
    return satisfies(evaluate_, model, problem.conditions) ? std::optional(model) : std::nullopt;
  }

  Evaluator& evaluate_;
  Context& context_;
  Limits limits_;
  LayerPointer next_;
};

} // namespace

LayerPointer spellingLayer(Tools& tools, Context& context, const Limits& limits,
                           LayerPointer next) {
  return std::make_unique<SpellingLayer>(tools, context, limits, std::move(next));
}

} // namespace breakpath::solver
