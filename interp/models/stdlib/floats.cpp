// The parts of math.h that compilers expand in place, and rounding to an integer. Most are told
// from the bits, which spares the solver its theory of floats.
#include "interp/models/library.h"

namespace breakpath::interp {
namespace {

using solver::Op;

/// A `float`, `double` or `long double`.
struct Float {
  Term bits;

  Float(const LibraryCall& call, size_t argument)
      : bits(call.integer(argument, call.typeOf(argument).bits)) {}

  /// The x87 format stores its leading one, between these and the exponent.
  unsigned fractionBits() const { return bits.width() == 32 ? 23 : bits.width() == 64 ? 52 : 63; }
  unsigned exponentBits() const { return bits.width() == 32 ? 8 : bits.width() == 64 ? 11 : 15; }
  Term sign() const { return bits.extract(bits.width() - 1, 1); }
  Term exponent() const { return bits.extract(bits.width() - 1 - exponentBits(), exponentBits()); }
  Term withSign(Term sign) const { return sign.above(bits.extract(0, bits.width() - 1)); }

  Term isFinite() const { return ~exponent() != 0; }
  Term isNan() const { return !isFinite() && bits.extract(0, fractionBits()) != 0; }
  Term isInfinite() const { return !isFinite() && !isNan(); }
  Term isNormal() const { return isFinite() && exponent() != 0; }
  Term isZero() const { return bits.extract(0, bits.width() - 1) == 0; }
};

/// A call without a prototype may pass anything.
template <Model model>
std::optional<Value> onFloats(LibraryCall& call) {
  const size_t last = call.size() - 1;
  const ir::Type result = call.path.frame().node().type;
  const ir::Type type = call.typeOf(last);
  const bool agrees = type.kind == ir::Type::Float && type.bits <= 80 &&
                      (call.size() != 2 || call.typeOf(0) == type) &&
                      (result.kind != ir::Type::Float || result.bits == type.bits);
  return agrees ? model(call) : std::nullopt;
}

template <Term (Float::*test)() const>
std::optional<Value> hasClass(LibraryCall& call) {
  return call.result((Float(call, 0).*test)().resize(32));
}

std::optional<Value> signOfInfinity(LibraryCall& call) {
  const Float number(call, 0);
  const Term one = call.path.constant(1, 32);
  return call.result(number.isInfinite().choose(number.sign().choose(-one, one), one.like(0)));
}

std::optional<Value> classify(LibraryCall& call) {
  const Float number(call, 5);
  const auto named = [&](size_t argument) { return call.integer(argument, 32); };
  const Term ofFinite =
      number.isNormal().choose(named(2), number.isZero().choose(named(4), named(3)));
  return call.result(number.isFinite().choose(ofFinite, number.isNan().choose(named(0), named(1))));
}

/// GCC leaves the bit where it finds it in a `float`, and in the x87's status word.
std::optional<Value> signBit(LibraryCall& call) {
  const Float number(call, 0);
  const unsigned width = number.bits.width();
  const unsigned place = !isCompiledByGcc(call) || width == 64 ? 0 : width == 32 ? 31 : 9;
  return call.result(number.sign().resize(32) << place);
}

enum class Order : bool { AsGiven, Swapped };

template <Op op, Order order>
std::optional<Value> compare(LibraryCall& call) {
  const Float left(call, order == Order::Swapped);
  return call.result(left.bits.apply(op, Float(call, order == Order::AsGiven).bits).resize(32));
}

std::optional<Value> areOrderedApart(LibraryCall& call) {
  const Term left = Float(call, 0).bits;
  const Term right = Float(call, 1).bits;
  return call.result(
      (left.apply(Op::FloatLess, right) || right.apply(Op::FloatLess, left)).resize(32));
}

std::optional<Value> areUnordered(LibraryCall& call) {
  return call.result((Float(call, 0).isNan() || Float(call, 1).isNan()).resize(32));
}

std::optional<Value> magnitude(LibraryCall& call) {
  return call.result(Float(call, 0).withSign(call.path.boolean(false)));
}

std::optional<Value> copySign(LibraryCall& call) {
  return call.result(Float(call, 0).withSign(Float(call, 1).sign()));
}

/// Compilers and the library disagree about NaNs, and about zeros of different signs.
template <Order order>
std::optional<Value> lesser(LibraryCall& call) {
  const Float left(call, order == Order::Swapped);
  const Float right(call, order == Order::AsGiven);
  const Term areUnlikeZeros = left.isZero() && right.isZero() && left.sign() != right.sign();
  if (call.path.branch(left.isNan() || right.isNan() || areUnlikeZeros)) return std::nullopt;
  const Term isLess = left.bits.apply(Op::FloatLess, right.bits);
  return call.result(isLess.choose(Float(call, 0).bits, Float(call, 1).bits));
}

enum class Rounding : uint8_t { TowardZero, Down, Up, ToNearest };

/// Adds to the bits of the magnitude, which carries into the exponent, and clears the fraction.
template <Rounding rounding>
std::optional<Value> round(LibraryCall& call) {
  const Float number(call, 0);
  const Term bits = number.bits;
  if (bits.width() > 64) return std::nullopt;
  const unsigned fractionBits = number.fractionBits();
  const uint64_t bias = (uint64_t{1} << (number.exponentBits() - 1)) - 1;
  const Term exponent = number.exponent().resize(bits.width());
  const Term fraction = bits.like(solver::lowBits(fractionBits)) >> (exponent - bias);
  const Term goesOutward = rounding == Rounding::Down ? number.sign()
                           : rounding == Rounding::Up ? !number.sign()
                                                      : call.path.boolean(false);
  const bool toNearest = rounding == Rounding::ToNearest;
  const Term added = toNearest ? (fraction + 1) >> 1 : goesOutward.choose(fraction, bits.like(0));
  const Term becomesOne = toNearest ? exponent == bias - 1 : goesOutward && !number.isZero();
  const Term belowOne = number.sign().above(
      becomesOne.choose(bits.like(bias << fractionBits), bits.like(0)).resize(bits.width() - 1));
  const Term rounded = (exponent < bias).choose(belowOne, (bits + added) & ~fraction);
  return call.result(number.isNan().choose(bits | uint64_t{1} << (fractionBits - 1), rounded));
}

using enum Order;

constexpr LibraryFunction rows[] = {
    {"__builtin_isnan", "Behind `isnan`.", 1, onFloats<hasClass<&Float::isNan>>, onlyReads},
    {"__builtin_isfinite", "Behind `isfinite`.", 1, onFloats<hasClass<&Float::isFinite>>,
     onlyReads},
    {"__builtin_isnormal", "Behind `isnormal`.", 1, onFloats<hasClass<&Float::isNormal>>,
     onlyReads},
    {"__builtin_isinf_sign", "Behind `isinf`.", 1, onFloats<signOfInfinity>, onlyReads},
    {"__builtin_isinf", "A formula.", 1, onFloats<hasClass<&Float::isInfinite>>, onlyReads},
    {"__builtin_fpclassify", "Behind `fpclassify`.", 6, onFloats<classify>, onlyReads},
    {"__builtin_signbit __builtin_signbitf __builtin_signbitl", "Behind `signbit`.", 1,
     onFloats<signBit>, onlyReads},
    {"__builtin_isless", "Behind `isless`.", 2, onFloats<compare<Op::FloatLess, AsGiven>>,
     onlyReads},
    {"__builtin_islessequal", "Behind `islessequal`.", 2,
     onFloats<compare<Op::FloatLessEqual, AsGiven>>, onlyReads},
    {"__builtin_isgreater", "Behind `isgreater`.", 2, onFloats<compare<Op::FloatLess, Swapped>>,
     onlyReads},
    {"__builtin_isgreaterequal", "Behind `isgreaterequal`.", 2,
     onFloats<compare<Op::FloatLessEqual, Swapped>>, onlyReads},
    {"__builtin_islessgreater", "Behind `islessgreater`.", 2, onFloats<areOrderedApart>, onlyReads},
    {"__builtin_isunordered", "Behind `isunordered`.", 2, onFloats<areUnordered>, onlyReads},
    {"fabs fabsf fabsl", "A formula.", 1, onFloats<magnitude>, onlyReads},
    {"copysign copysignf copysignl", "A formula.", 2, onFloats<copySign>, onlyReads},
    {"fmin fminf fminl", "Native for a NaN, and for 0 with -0.", 2, onFloats<lesser<AsGiven>>,
     onlyReads},
    {"fmax fmaxf fmaxl", "As `fmin`.", 2, onFloats<lesser<Swapped>>, onlyReads},
    {"trunc truncf", "A formula.", 1, onFloats<round<Rounding::TowardZero>>, onlyReads},
    {"floor floorf", "A formula.", 1, onFloats<round<Rounding::Down>>, onlyReads},
    {"ceil ceilf", "A formula.", 1, onFloats<round<Rounding::Up>>, onlyReads},
    {"round roundf", "A formula.", 1, onFloats<round<Rounding::ToNearest>>, onlyReads},
};

} // namespace

std::span<const LibraryFunction> floatFunctions() { return rows; }

} // namespace breakpath::interp
