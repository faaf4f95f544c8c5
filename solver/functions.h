#pragma once

// Functions of the C library as operations. They are evaluated by calling the real function. To a
// solver their results are unknowns, which are refined where a query rests on them.
#include "solver/expr.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace breakpath::solver {

/// A function of math.h whose operands and result have one width, by the name of its `double` form.
struct MathFunction {
  unsigned number = 0;
  unsigned arity = 0;
};
std::optional<MathFunction> mathFunctionCalled(std::string_view name);
/// Their names, separated by spaces.
std::string namesOfMathFunctions();

/// `strtod` of a number without its sign. The operands hold the text, a symbol in every five bits
/// from the lowest on, up to a zero.
inline constexpr unsigned textToFloat = 0;
inline constexpr unsigned symbolBits = 5;
inline constexpr unsigned symbolsInOperand = 25;
inline constexpr unsigned mostSymbols = 3 * symbolsInOperand;
/// Symbol 1 is the first of these. The last stands for any other character.
inline constexpr std::string_view floatSymbols = "0123456789.abcdefxp+-inty()z";

/// What the same call, on floats of this width, leaves in `errno`, or zero. It has 8 bits.
constexpr unsigned errorOf(unsigned function, unsigned width) {
  return function | (width == 32 ? 1 : width == 64 ? 2 : 3) << 6;
}
constexpr bool givesError(unsigned function) { return function >> 6 != 0; }
constexpr bool readsText(unsigned function) { return function % 64 == textToFloat; }

/// Only this one is rounded correctly, and so is sure never to fall.
constexpr bool isSquareRoot(unsigned function) { return function == 1; }

/// As in C.
std::string nameOfFunction(unsigned function);
Bits applyFunction(unsigned function, const std::array<Bits, 3>& operands, unsigned width);
/// An operand for which a function of one operand gives about `result`.
std::optional<Bits> invertFunction(unsigned function, Bits result, unsigned width);
/// What holds for every call of its function. `result` stands in for it.
std::vector<Expr> factsOf(Context& context, Expr call, std::span<const Expr> operands, Expr result);

/// The operands of `textToFloat` for a text of at most `mostSymbols` of `floatSymbols`.
std::array<Bits, 3> packText(std::string_view text);

long double floatOf(Bits bits, unsigned width);
Bits bitsOf(long double number, unsigned width);

} // namespace breakpath::solver
