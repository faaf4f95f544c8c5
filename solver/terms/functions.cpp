#include "solver/functions.h"
#include "solver/terms/bits.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <utility>

namespace breakpath::solver {
namespace {

using Operands = std::array<Bits, 3>;
using Real = long double;

constexpr Real infinity = std::numeric_limits<Real>::infinity();

/// Through a volatile pointer, so that the compiler puts nothing of its own in its place.
template <typename Float, typename... Rest>
Bits invoke(Float (*function)(Float, Rest...), const Operands& operands) {
  Float (*volatile real)(Float, Rest...) = function;
  if constexpr (sizeof...(Rest) == 0) return toBits(real(fromBits<Float>(operands[0])));
  if constexpr (sizeof...(Rest) == 1)
    return toBits(real(fromBits<Float>(operands[0]), fromBits<Float>(operands[1])));
  if constexpr (sizeof...(Rest) == 2)
    return toBits(real(fromBits<Float>(operands[0]), fromBits<Float>(operands[1]),
                       fromBits<Float>(operands[2])));
}

template <typename Float>
using Takes1 = Float (*)(Float);
template <typename Float>
using Takes2 = Float (*)(Float, Float);
template <typename Float>
using Takes3 = Float (*)(Float, Float, Float);

struct Range {
  Real least = -infinity;
  Real greatest = infinity;
};

struct Row {
  std::string_view name;
  unsigned arity;
  Bits (*apply)(const Operands&, unsigned width);
  Takes1<Real> inverse = nullptr;
  /// Every result that is a number lies within it.
  Range results;
  /// A single operand within it gives a number.
  std::optional<Range> domain;
};

#define BREAKPATH_MATH(name, arity)                                                                \
  #name, arity, [](const Operands& operands, unsigned width) {                                     \
    return width == 32   ? invoke(Takes##arity<float>{::name##f}, operands)                        \
           : width == 64 ? invoke(Takes##arity<double>{::name}, operands)                          \
                         : invoke(Takes##arity<Real>{::name##l}, operands);                        \
  }

Bits readText(const Operands& operands, unsigned width) {
  std::string text;
  for (unsigned at = 0; at < mostSymbols; ++at) {
    const auto symbol = static_cast<size_t>(operands[at / symbolsInOperand] >>
                                                (at % symbolsInOperand * symbolBits) &
                                            lowBits(symbolBits));
    if (symbol == 0) break;
    text += floatSymbols[std::min(symbol, floatSymbols.size()) - 1];
  }
  return width == 32   ? toBits(std::strtof(text.c_str(), nullptr))
         : width == 64 ? toBits(std::strtod(text.c_str(), nullptr))
                       : toBits(std::strtold(text.c_str(), nullptr));
}

constexpr Range all;
constexpr Range natural{0, infinity};
constexpr Range unit{-1, 1};
constexpr Range finite{-std::numeric_limits<float>::max(), std::numeric_limits<float>::max()};
constexpr Range angles{-3.25, 3.25};

/// Stored queries know a function by its place here.
constexpr Row rows[] = {
    {"strtod", 3, readText},
    {BREAKPATH_MATH(sqrt, 1), [](Real x) { return x * x; }, natural, natural},
    {BREAKPATH_MATH(cbrt, 1), [](Real x) { return x * x * x; }, all, all},
    {BREAKPATH_MATH(exp, 1), ::logl, natural, all},
    {BREAKPATH_MATH(exp2, 1), ::log2l, natural, all},
    {BREAKPATH_MATH(expm1, 1), ::log1pl, {-1, infinity}, all},
    {BREAKPATH_MATH(log, 1), ::expl, all, natural},
    {BREAKPATH_MATH(log2, 1), ::exp2l, all, natural},
    {BREAKPATH_MATH(log10, 1), [](Real x) { return ::powl(10, x); }, all, natural},
    {BREAKPATH_MATH(log1p, 1), ::expm1l, all, natural},
    {BREAKPATH_MATH(sin, 1), ::asinl, unit, finite},
    {BREAKPATH_MATH(cos, 1), ::acosl, unit, finite},
    {BREAKPATH_MATH(tan, 1), ::atanl, all, finite},
    {BREAKPATH_MATH(asin, 1), ::sinl, angles, unit},
    {BREAKPATH_MATH(acos, 1), ::cosl, {0, angles.greatest}, unit},
    {BREAKPATH_MATH(atan, 1), ::tanl, angles, all},
    {BREAKPATH_MATH(sinh, 1), ::asinhl, all, all},
    {BREAKPATH_MATH(cosh, 1), ::acoshl, natural, all},
    {BREAKPATH_MATH(tanh, 1), ::atanhl, unit, all},
    {BREAKPATH_MATH(asinh, 1), ::sinhl, all, all},
    {BREAKPATH_MATH(acosh, 1), ::coshl, natural},
    {BREAKPATH_MATH(atanh, 1), ::tanhl},
    {BREAKPATH_MATH(erf, 1), nullptr, unit, all},
    {BREAKPATH_MATH(erfc, 1), nullptr, {0, 2}, all},
    {BREAKPATH_MATH(tgamma, 1)},
    {BREAKPATH_MATH(rint, 1), [](Real x) { return x; }, all, all},
    {BREAKPATH_MATH(nearbyint, 1), [](Real x) { return x; }, all, all},
    {BREAKPATH_MATH(pow, 2)},
    {BREAKPATH_MATH(hypot, 2), nullptr, natural},
    {BREAKPATH_MATH(atan2, 2), nullptr, angles},
    {BREAKPATH_MATH(fmod, 2)},
    {BREAKPATH_MATH(remainder, 2)},
    {BREAKPATH_MATH(fdim, 2), nullptr, natural},
    {BREAKPATH_MATH(fma, 3)},
};
#undef BREAKPATH_MATH
static_assert(isSquareRoot(1) && rows[1].name == "sqrt");

const Row& rowOf(unsigned function) { return rows[function % 64]; }

/// Builds conditions on floats of one width.
struct Floats {
  Context& context;
  unsigned width;

  Expr number(Real value) const { return context.constant(bitsOf(value, width), width); }
  Expr atMost(Expr left, Expr right) const {
    return context.binary(Op::FloatLessEqual, left, right);
  }
  Expr isWithin(Expr value, Range range) const {
    return both(atMost(number(range.least), value), atMost(value, number(range.greatest)));
  }
  Expr isNumber(Expr value) const { return context.binary(Op::FloatEqual, value, value); }
  Expr both(Expr left, Expr right) const { return context.binary(Op::And, left, right); }
  Expr implies(Expr premise, Expr conclusion) const {
    return context.binary(Op::Or, context.unary(Op::Not, premise), conclusion);
  }
};

/// Only `nan` is no number, and a few plain digits give a small one.
std::vector<Expr> factsOfText(const Floats& floats, Expr text, Expr result) {
  Context& context = floats.context;
  const auto symbol = [&](unsigned at) {
    return context.extract(text, at * symbolBits, symbolBits);
  };
  const auto codeOf = [&](char each) {
    return context.constant(floatSymbols.find(each) + 1, symbolBits);
  };
  std::vector<Expr> facts{
      floats.implies(context.unary(Op::Not, context.binary(Op::Equal, symbol(0), codeOf('n'))),
                     floats.isNumber(result))};
  Expr isPlain = context.boolean(true);
  Real bound = 1;
  for (unsigned length = 1; length <= 7; ++length) {
    bound *= 10;
    isPlain = floats.both(isPlain, context.binary(Op::ULessEqual, symbol(length - 1), codeOf('.')));
    const Expr ends = context.binary(Op::Equal, symbol(length), context.constant(0, symbolBits));
    const Expr startsWithDigit = context.binary(Op::ULess, symbol(0), codeOf('.'));
    facts.push_back(floats.implies(floats.both(floats.both(isPlain, ends), startsWithDigit),
                                   floats.atMost(result, floats.number(bound - 1))));
  }
  return facts;
}

} // namespace

long double floatOf(Bits bits, unsigned width) {
  return width == 32   ? fromBits<float>(bits)
         : width == 64 ? fromBits<double>(bits)
                       : fromBits<Real>(bits);
}

Bits bitsOf(long double number, unsigned width) {
  return width == 32   ? toBits(static_cast<float>(number))
         : width == 64 ? toBits(static_cast<double>(number))
                       : toBits(number);
}

std::optional<MathFunction> mathFunctionCalled(std::string_view name) {
  const Row* row = std::ranges::find(rows, name, &Row::name);
  if (row == std::end(rows) || row == &rows[textToFloat]) return std::nullopt;
  return MathFunction{static_cast<unsigned>(row - rows), row->arity};
}

std::string namesOfMathFunctions() {
  std::string names;
  for (const Row& row : std::span(rows).subspan(1))
    names.append(names.empty() ? "" : " ").append(row.name);
  return names;
}

std::string nameOfFunction(unsigned function) {
  return std::string(givesError(function) ? "errno_of_" : "").append(rowOf(function).name);
}

Bits applyFunction(unsigned function, const Operands& operands, unsigned width) {
  constexpr std::array widths{0U, 32U, 64U, 80U};
  const int before = std::exchange(errno, 0);
  const Bits result =
      rowOf(function).apply(operands, givesError(function) ? widths[function >> 6] : width);
  const int error = std::exchange(errno, before);
  return givesError(function) ? error : result;
}

std::optional<Bits> invertFunction(unsigned function, Bits result, unsigned width) {
  const Row& row = rowOf(function);
  if (!row.inverse || givesError(function)) return std::nullopt;
  return bitsOf(row.inverse(floatOf(result, width)), width);
}

std::vector<Expr> factsOf(Context& context, Expr call, std::span<const Expr> operands,
                          Expr result) {
  if (givesError(call.function())) {
    const auto is = [&](int error) {
      return context.binary(Op::Equal, result, context.constant(error, result.width()));
    };
    return {context.binary(Op::Or, is(0), context.binary(Op::Or, is(EDOM), is(ERANGE)))};
  }
  const Floats floats{context, call.width()};
  if (readsText(call.function())) return factsOfText(floats, operands[0], result);
  const Row& row = rowOf(call.function());
  std::vector<Expr> facts{
      floats.implies(floats.isNumber(result), floats.isWithin(result, row.results))};
  if (row.domain)
    facts.push_back(
        floats.implies(floats.isWithin(operands[0], *row.domain), floats.isNumber(result)));
  return facts;
}

std::array<Bits, 3> packText(std::string_view text) {
  Operands operands{};
  for (size_t at = 0; at < text.size(); ++at)
    operands.at(at / symbolsInOperand) |= Bits{floatSymbols.find(text[at]) + 1}
                                          << (at % symbolsInOperand * symbolBits);
  return operands;
}

} // namespace breakpath::solver
