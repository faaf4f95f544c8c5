#pragma once

#include "solver/expr.h"

#include <memory>
#include <vector>

namespace breakpath::solver {

/// A value for every variable; zero unless it was set. Copies are cheap and independent.
class Model {
public:
  Bits operator[](VariableId variable) const {
    return values_ && variable < values_->size() ? (*values_)[variable] : 0;
  }
  void set(VariableId variable, Bits value);
  /// The variables from this one on are zero.
  size_t size() const { return values_ ? values_->size() : 0; }
  /// True for copies of one model that were not changed since. Takes constant time.
  bool isSameAs(const Model& other) const { return values_ == other.values_; }

private:
  std::shared_ptr<std::vector<Bits>> values_;
};

/// Evaluates the expressions of one Context, however deep. It remembers the values of
/// subexpressions for as long as it is given the same model.
class Evaluator {
public:
  Bits operator()(Expr expr, const Model& model);

private:
  bool isKnown(Expr expr) const { return epochs_[expr.id()] == epoch_; }
  /// Computes the value of `expr`, or gives an operand whose value is needed first.
  Expr step(Expr expr);

  Model model_;
  uint64_t epoch_ = 1;
  /// By node id. A value counts only in the epoch in which it was written.
  std::vector<uint64_t> epochs_;
  std::vector<Bits> values_;
  std::vector<Expr> pending_;
};

} // namespace breakpath::solver
