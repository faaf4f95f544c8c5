// The inputs that are counted. A string of two bytes is one input, however long it might have been,
// so each length is counted by itself.
#pragma once

#include "interp/state/inputs.h"
#include "solver/counter.h"

#include <span>
#include <vector>

namespace breakpath::analyzer {

class InputSpace {
public:
  /// `paths` are the conditions of all paths, less the bounds that every path starts with. They
  /// decide which results and connections are part of the input.
  InputSpace(solver::Context& terms, const interp::Inputs& inputs,
             const std::vector<std::vector<solver::Expr>>& paths, solver::Counter& counter);

  solver::Count count(const std::vector<solver::Expr>& conditions);

private:
  solver::Count overLengths(std::span<const interp::SymbolicString* const> strings,
                            const std::vector<solver::Expr>& conditions,
                            const std::vector<solver::Expr>& counted);

  solver::Context& terms_;
  solver::Counter& counter_;
  std::vector<const interp::SymbolicString*> strings_;
  std::vector<solver::Expr> results_;
};

} // namespace breakpath::analyzer
