#pragma once

#include "solver/expr.h"

#include <memory>
#include <vector>

namespace breakpath::solver {

/// A value for every variable; zero unless it was set. Copies are cheap and independent.
class Model {
public:
  Bits operator[](VariableId variable) const;
  void set(VariableId variable, Bits value);
  /// True for copies of one model that were not changed since. Takes constant time.
  bool isSameAs(const Model& other) const;

private:
  std::shared_ptr<std::vector<Bits>> values_;
};

/// Evaluates the expressions of one Context, however deep. It remembers the values of
/// subexpressions for as long as it is given the same model.
class Evaluator {
public:
  Bits operator()(Expr expr, const Model& model);
};

} // namespace breakpath::solver
