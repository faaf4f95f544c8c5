// The program's input as variables: one for each byte, length and result.
#pragma once

#include "debugger/input.h"
#include "interp/options.h"
#include "interp/state/state.h"
#include "interp/state/term.h"

#include <map>
#include <string>
#include <unordered_set>
#include <vector>

namespace breakpath::interp {

class Inputs {
public:
  /// The width of lengths and positions.
  static constexpr unsigned positionBits = 32;

  Inputs(solver::Context& context, const InputOptions& options);

  /// Gives `state` the first input, the longest and all zero, and the bounds of the lengths.
  void start(State& state) const;

  const std::vector<Expr>& bytes() const { return bytes_; }
  Term length() const { return {context_, length_}; }
  /// Anything, past the greatest length.
  Term byteAt(Term position) const;
  /// The result of a function's call number `ordinal`.
  Term result(const std::string& function, uint64_t ordinal, unsigned width);

  bool isResult(Expr variable) const { return resultVariables_.contains(variable); }

  /// The input that `model` stands for, with as many results as `taken` has used.
  debugger::Input valuesOf(const solver::Model& model, const InputState& taken) const;
  /// The same with every result that any path has used.
  debugger::Input valuesOf(const solver::Model& model) const;

  /// The variable behind the length, unless that is fixed. The length is the least plus its value.
  Expr lengthVariable() const { return lengthVariable_; }

private:
  solver::Context& context_;
  SizeRange size_;
  std::vector<Expr> bytes_;
  Expr lengthVariable_;
  Expr length_;
  std::map<std::string, std::vector<Expr>> results_;
  std::unordered_set<Expr> resultVariables_;
};

} // namespace breakpath::interp
