#pragma once

// A problem in which new variables stand for some terms, such as calls. Whatever refutes it
// refutes the original, but its models need not be the original's.
#include "solver/layers/layers.h"

#include <unordered_map>

namespace breakpath::solver {

class Abstraction {
public:
  struct StandIn {
    Expr call;
    /// In terms of the new problem.
    std::vector<Expr> operands;
    Expr result;
  };

  /// `replace` gives what stands for a term with floats in it, or nothing to keep it. `problem`
  /// must outlive this.
  Abstraction(Context& context, Evaluator& evaluate, const Problem& problem,
              const std::function<Expr(Expr term, size_t ordinal)>& replace);
  /// `conditions` begin with one for each of the problem's, which that implies, and `start` gives
  /// the new variables their values.
  Abstraction(Context& context, Evaluator& evaluate, const Problem& problem,
              std::vector<Expr> conditions, Model start)
      : context_(context), evaluate_(evaluate), problem_(problem), start_(std::move(start)),
        conditions_(std::move(conditions)) {}

  /// Inner calls come first.
  const std::vector<StandIn>& standIns() const { return standIns_; }
  const std::vector<Expr>& conditions() const { return conditions_; }
  /// A further condition. A refutation holds for the original only if all these are facts.
  void add(Expr condition);
  /// That the operands have these values.
  Expr hasOperands(const StandIn& standIn, const std::array<Bits, 3>& values) const;
  /// A model has the new variables too. A core is one of the original.
  Answer solve(Layer& layer) const;
  /// Without the new variables.
  Model original(const Model& model) const { return problem_.withValuesOf(model); }

private:
  Context& context_;
  Evaluator& evaluate_;
  const Problem& problem_;
  Model start_;
  std::vector<StandIn> standIns_;
  /// The first are those of the original, in its order.
  std::vector<Expr> conditions_;
};

/// The variable that stands for a problem's term number `ordinal` of this kind.
Expr unknownFor(Context& context, std::string_view kind, size_t ordinal, unsigned width);

/// Whether any condition has a Call that `isWanted`, by its function.
bool hasCall(std::span<const Expr> conditions, bool (*isWanted)(unsigned function));

} // namespace breakpath::solver
