// Formulas as C expressions, for people to read.
//
//   *(int32_t*)&stdin[0] * 3 + stdin[4] < 10
//
// A formula has no types, so the text has just the casts that C needs to compute the same value,
// where signed arithmetic wraps. `bits_of` and `as_float` stand for reading a float's bits and the
// reverse. A formula can be far too large to print, or even to walk, so all work here is bounded.
#pragma once

#include "solver/expr.h"
#include "solver/model.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace breakpath::solver {

/// A variable narrower than 32 bits is taken to be an `int`, and any other to be unsigned.
struct VariableName {
  std::string name;
  /// If it is an element of the array `name`.
  std::optional<uint64_t> index;
};
using Namer = std::function<VariableName(Expr variable)>;

enum class Reading : uint8_t { Unsigned, Signed, Float };

struct Printed {
  std::string text;
  /// Otherwise its deeper parts are aliases, or "...".
  bool isWhole = true;
  /// Otherwise "..." is all that is left.
  bool hasNames = false;
};

/// A name for a part of a formula, such as the call that it is the result of.
struct Alias {
  std::string text;
  Reading reading = Reading::Unsigned;
};
using Aliases = std::function<std::optional<Alias>(Expr part)>;

/// In about `room` characters at most. Aliases are used only if the formula does not fit as it is.
Printed printAsC(Expr expr, Reading reading, const Namer& namer, size_t room,
                 const Aliases& aliases = {});
std::string printNumber(Bits value, unsigned width, Reading reading);

/// The formula with each `?:` replaced by the arm that `model` takes. Nothing if that is still
/// large.
std::optional<Expr> withChoicesMade(Context& context, Expr expr, Evaluator& evaluate,
                                    const Model& model);

/// In the order in which they were made.
std::vector<Expr> variablesOf(const std::vector<Expr>& formulas);

} // namespace breakpath::solver
