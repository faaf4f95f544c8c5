#pragma once

// Evaluates conditions over ranges of the floats that they start from. Rounding never reverses an
// order, so the results at the corners of a range are its exact bounds.
#include "solver/expr.h"

#include <limits>
#include <optional>
#include <unordered_map>
#include <vector>

namespace breakpath::solver {

struct FloatRange {
  static constexpr long double infinity = std::numeric_limits<long double>::infinity();

  long double least = -infinity;
  long double greatest = infinity;
  bool mayBeNan = true;

  static FloatRange of(long double number);
  bool hasNumbers() const { return least <= greatest; }
  bool holds(long double number) const { return least <= number && number <= greatest; }
};

class FloatRanges {
public:
  explicit FloatRanges(std::span<const Expr> conditions);

  /// The operands of operations on floats that are not made by one, and integers that become
  /// floats.
  const std::vector<Expr>& leaves() const { return leaves_; }
  /// The floats that the conditions mention.
  const std::vector<long double>& constants() const { return constants_; }
  /// Those of the conditions that are evaluated.
  const std::vector<Expr>& conditions() const { return conditions_; }
  size_t size() const { return steps_.size(); }

  /// Whether they may all hold. There is a range for each leaf.
  bool mayHold(std::span<const FloatRange> box);

private:
  struct Step {
    enum Kind : uint8_t { Leaf, Constant, Operation, Negation, Magnitude, Word };
    Kind kind;
    Expr expr;
    std::vector<size_t> operands;
    size_t leaf = 0;
    FloatRange range;
    /// Of a Word: a copy of its node, with tighter bounds.
    Node node;
  };

  size_t addFloat(Expr expr, unsigned depth);
  /// Nothing if no operation on floats lies below it.
  std::optional<size_t> addWord(Expr expr, unsigned depth);
  FloatRange operate(const Step& step) const;
  void bound(Step& step);

  std::vector<Step> steps_;
  std::unordered_map<Expr, size_t> floats_;
  std::unordered_map<Expr, std::optional<size_t>> words_;
  std::vector<Expr> leaves_;
  std::vector<long double> constants_;
  std::vector<Expr> conditions_;
};

} // namespace breakpath::solver
