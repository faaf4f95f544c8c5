#include "solver/layers/canonizer.h"
#include "solver/layers/layers.h"
#include "solver/query_cache.h"
#include "solver/stores/chain.h"

#include <algorithm>

namespace breakpath::solver {
namespace {

// A record is one of these letters, and then the values of the words or the positions of the core.
constexpr char satisfiable = 'S';
constexpr char unsatisfiable = 'U';

/// One operation on floats is a circuit of thousands of gates.
constexpr uint64_t costOfFloats = 4;

Key keyOfForm(const CanonicalForm& form) { return keyFor("satisfiability", form.text); }

class StoreLayer : public Layer {
public:
  StoreLayer(Tools& tools, Context& context, const SolverOptions& options, StoreChain& stores,
             SolverStatistics& counts, LayerPointer next)
      : context_(context), options_(options), stores_(stores), counts_(counts),
        next_(std::move(next)), canonizer_(context, options.layers.canonization),
        evaluate_(tools.evaluate) {}

  Answer solve(const Problem& problem) override {
    ++counts_.hardQueries;
    const CanonicalForm form = canonizer_.canonize(problem.conditions);
    counts_.queryCost += form.nodes * form.nodes / 1'000'000;
    if (std::ranges::any_of(problem.query(), &Expr::usesFloats)) counts_.queryCost += costOfFloats;
    const Key key = keyOfForm(form);
    std::optional<Answer> stored;
    stores_.find(key, [&](std::string_view record, bool isFromThisRun) {
      stored = decode(record, form, problem);
      if (!stored) return Verdict::Wrong;
      const auto* unsat = std::get_if<Unsat>(&*stored);
      const bool isBelieved = unsat == nullptr || isFromThisRun || !options_.verify;
      const Verdict verdict = isBelieved ? Verdict::Accepted : solveAgain(unsat->core, problem);
      if (verdict != Verdict::Accepted) stored.reset();
      if (stored && options_.queryCache) options_.queryCache->note(key, std::string(record));
      return verdict;
    });
    if (stored) {
      ++counts_.storeHits;
      return std::move(*stored);
    }
    Answer answer = solveAnew(problem);
    if (const auto* unsat = std::get_if<Unsat>(&answer)) keep(key, encode(*unsat, form));
    if (const auto* sat = std::get_if<Sat>(&answer)) {
      keep(key, encode(sat->model, form));
      if (options_.layers.concrete && stores_.outlivesTheRun()) keepOtherSide(problem);
    }
    return answer;
  }

private:
  Answer solveAnew(const Problem& problem) {
    const Model* known =
        options_.queryCache ? options_.queryCache->suggest(problem.conditions) : nullptr;
    if (known == nullptr) return next_->solve(problem);
    Model model = problem.start;
    for (const Expr variable : problem.variables)
      model.set(variable.variable(), (*known)[variable.variable()] & lowBits(variable.width()));
    return Sat{std::move(model)};
  }

  void keep(const Key& key, const std::string& record) {
    stores_.put(key, record);
    if (options_.queryCache) options_.queryCache->note(key, record);
  }

  /// A run that comes here with another model will ask for the side that this one took.
  void keepOtherSide(const Problem& problem) {
    if (problem.query().size() != 1) return;
    std::vector<Expr> conditions(problem.path().begin(), problem.path().end());
    conditions.push_back(context_.unary(Op::Not, problem.query()[0]));
    if (!satisfies(evaluate_, problem.start, conditions)) return;
    const CanonicalForm form = canonizer_.canonize(conditions);
    stores_.putIfNew(keyOfForm(form), encode(problem.start, form));
  }

  Verdict solveAgain(std::span<const Expr> core, const Problem& problem) {
    const Answer answer = next_->solve({core, 0, problem.variables, problem.start});
    if (std::holds_alternative<Unknown>(answer)) return Verdict::Unconfirmed;
    return std::holds_alternative<Unsat>(answer) ? Verdict::Accepted : Verdict::Wrong;
  }

  std::string encode(const Model& model, const CanonicalForm& form) {
    std::string record(1, satisfiable);
    for (const Expr word : form.words) appendNumber(record, evaluate_(word, model));
    return record;
  }

  static std::string encode(const Unsat& unsat, const CanonicalForm& form) {
    std::string record(1, unsatisfiable);
    for (size_t position = 0; position < form.conditions.size(); ++position)
      if (std::ranges::find(unsat.core, form.conditions[position]) != unsat.core.end())
        appendNumber(record, position);
    return record;
  }

  std::optional<Answer> decode(std::string_view record, const CanonicalForm& form,
                               const Problem& problem) {
    if (record.empty()) return std::nullopt;
    const std::optional<std::vector<Bits>> numbers = readNumbers(record.substr(1));
    if (numbers && record[0] == satisfiable) return decodeModel(*numbers, form, problem);
    if (numbers && record[0] == unsatisfiable) return decodeCore(*numbers, form, problem);
    return std::nullopt;
  }

  std::optional<Answer> decodeModel(std::span<const Bits> values, const CanonicalForm& form,
                                    const Problem& problem) {
    if (values.size() != form.words.size()) return std::nullopt;
    Model model = problem.start;
    for (size_t i = 0; i < values.size(); ++i) {
      unsigned lowBit = 0;
      for (const Expr variable : variablesOfWord(form.words[i])) {
        model.set(variable.variable(), values[i] >> lowBit & lowBits(variable.width()));
        lowBit += variable.width();
      }
    }
    if (!satisfies(evaluate_, model, problem.conditions)) return std::nullopt;
    return Sat{std::move(model)};
  }

  std::optional<Answer> decodeCore(std::span<const Bits> positions, const CanonicalForm& form,
                                   const Problem& problem) {
    Unsat unsat;
    for (const Bits position : positions) {
      if (position >= form.conditions.size()) return std::nullopt;
      unsat.core.push_back(form.conditions[position]);
    }
    if (satisfies(evaluate_, problem.start, unsat.core)) return std::nullopt;
    return unsat;
  }

  Context& context_;
  const SolverOptions& options_;
  StoreChain& stores_;
  SolverStatistics& counts_;
  LayerPointer next_;
  Canonizer canonizer_;
  Evaluator& evaluate_;
};

} // namespace

LayerPointer storeLayer(Tools& tools, Context& context, const SolverOptions& options,
                        StoreChain& stores, SolverStatistics& counts, LayerPointer next) {
  return std::make_unique<StoreLayer>(tools, context, options, stores, counts, std::move(next));
}

} // namespace breakpath::solver
