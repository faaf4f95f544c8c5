// The parts of math.h that the library computes.
#include "interp/models/library.h"
#include "interp/semantics/memory/accesses.h"
#include "solver/functions.h"

#include <cerrno>
#include <llvm/ADT/StringExtras.h>

namespace breakpath::interp {
namespace {

using solver::Op;

// Any `float` or `double` is a normal number in the x87 format, whose exponent has room to spare.
constexpr unsigned extended = 80;
constexpr uint64_t bias = 16383;

unsigned widthOf(const LibraryCall& call) { return call.typeOf(0).bits; }

/// A call without a prototype may pass anything.
bool takesFloats(const LibraryCall& call, size_t count) {
  const ir::Type type = call.typeOf(0);
  for (size_t at = 0; at < count; ++at)
    if (at >= call.size() || call.typeOf(at) != type) return false;
  return type.kind == ir::Type::Float && call.function.result.type == type;
}

Term apply(LibraryCall& call, const solver::MathFunction& function) {
  ExecutionContext& path = call.path;
  const unsigned width = widthOf(call);
  std::vector<Expr> operands;
  operands.reserve(function.arity);
  for (size_t at = 0; at < function.arity; ++at) operands.push_back(call.integer(at, width).expr());
  const Term error =
      path.term(path.terms().call(solver::errorOf(function.number, width), operands, 8));
  for (const int number : {EDOM, ERANGE}) call.setErrorNumber(error == number, number);
  return path.term(path.terms().call(function.number, operands, width));
}

std::optional<Value> compute(LibraryCall& call) {
  std::string_view name = call.function.linkName;
  if (widthOf(call) != 64) name.remove_suffix(1);
  const std::optional<solver::MathFunction> function = solver::mathFunctionCalled(name);
  if (!function || !takesFloats(call, function->arity)) return std::nullopt;
  // What a compiler works out by itself may differ from the library's result in the last bit.
  if (isExpandedInPlace(call) && (name == "pow" || !call[0].isSymbolic())) return std::nullopt;
  return Value::of(apply(call, *function).expr());
}

template <bool tiesGoOutward>
std::optional<Value> roundToInteger(LibraryCall& call) {
  if (call.typeOf(0).kind != ir::Type::Float || widthOf(call) > 64) return std::nullopt;
  const Term number = call.integer(0, widthOf(call)).convert(Op::FloatToFloat, extended);
  const Term whole = number.convert(Op::FloatToSigned, 64);
  const Term rest = number.apply(Op::FloatSubtract, whole.convert(Op::SignedToFloat, extended));
  const Term size = call.path.boolean(false).above(rest.extract(0, extended - 1));
  const Term half = size.like(solver::bitsOf(0.5, extended));
  const Term isTie = size == half;
  const Term goesOutward =
      half.apply(Op::FloatLess, size) || (tiesGoOutward ? isTie : isTie && (whole & 1) != 0);
  const Term isValid = whole != whole.like(uint64_t{1} << 63);
  return call.result(
      (goesOutward && isValid).choose(number.isNegative().choose(whole - 1, whole + 1), whole));
}

struct Parts {
  Term wide;
  Term exponent;
  /// It is neither zero nor infinite, and is a number.
  Term isOrdinary;

  explicit Parts(Term number)
      : wide(number.convert(Op::FloatToFloat, extended)), exponent(wide.extract(64, 15)),
        isOrdinary(exponent != 0 && ~exponent != 0) {}
  Term withExponent(Term other, unsigned width) const {
    const Term changed = isOrdinary.choose(other.resize(15), exponent);
    return wide.extract(79, 1)
        .above(changed)
        .above(wide.extract(0, 64))
        .convert(Op::FloatToFloat, width);
  }
};

std::optional<Value> scale(LibraryCall& call) {
  constexpr uint64_t farthest = 4096;
  if (!takesFloats(call, 1) || widthOf(call) > 64) return std::nullopt;
  const Parts parts(call.integer(0, widthOf(call)));
  const Term by = call.integer(1, 32);
  const Term clamped =
      (by + farthest <= 2 * farthest)
          .choose(by, by.isNegative().choose(by.like(-farthest), by.like(farthest)));
  const Term result = parts.withExponent(parts.exponent.resize(32) + clamped, widthOf(call));
  call.setErrorNumber(parts.isOrdinary && !Parts(result).isOrdinary, ERANGE);
  return Value::of(result.expr());
}

std::optional<Value> splitExponent(LibraryCall& call) {
  if (!takesFloats(call, 1) || widthOf(call) > 64) return std::nullopt;
  const Parts parts(call.integer(0, widthOf(call)));
  const Term exponent = parts.exponent.resize(32) - (bias - 1);
  store(call.path, call[1], {ir::Type::Integer, 32},
        Value::of(parts.isOrdinary.choose(exponent, exponent.like(0)).expr()));
  return Value::of(parts.withExponent(exponent.like(bias - 1), widthOf(call)).expr());
}

std::optional<Value> splitFraction(LibraryCall& call) {
  const unsigned width = widthOf(call);
  if (!takesFloats(call, 1) || width > 64) return std::nullopt;
  const Term number = call.integer(0, width);
  const Term sign = number.extract(width - 1, 1);
  const Parts parts(number);
  const Term isNan = !number.apply(Op::FloatEqual, number);
  const Term isSmall = parts.exponent < bias + 63;
  const Term truncated = number.convert(Op::FloatToSigned, 64).convert(Op::SignedToFloat, width);
  const Term same = parts.withExponent(parts.exponent, width);
  const Term whole = isSmall.choose(sign.above(truncated.extract(0, width - 1)), same);
  const Term rest = isSmall.choose(number.apply(Op::FloatSubtract, whole), number.like(0));
  store(call.path, call[1], call.typeOf(0), Value::of(whole.expr()));
  return Value::of(isNan.choose(same, sign.above(rest.extract(0, width - 1))).expr());
}

std::string namesInAllWidths() {
  std::string names;
  const std::string plain = solver::namesOfMathFunctions();
  for (const llvm::StringRef name : llvm::split(plain, ' '))
    for (const char* suffix : {"", "f", "l"})
      names.append(names.empty() ? "" : " ").append(name).append(suffix);
  return names;
}

} // namespace

std::span<const LibraryFunction> mathFunctions() {
  constexpr taint::LibraryEffect fillsSecond{.writes = 1};
  static const std::string names = namesInAllWidths();
  static const LibraryFunction rows[] = {
      {names, "An [unknown](#unknowns), until a decision needs it.", 1, compute, onlyReads,
       Exposure::Pure},
      {"lround lroundf llround llroundf", "A formula.", 1, roundToInteger<true>, onlyReads,
       Exposure::Pure},
      {"lrint lrintf llrint llrintf", "A formula.", 1, roundToInteger<false>, onlyReads,
       Exposure::Pure},
      {"ldexp ldexpf scalbn scalbnf", "A formula.", 2, scale, onlyReads, Exposure::Pure},
      {"frexp frexpf", "A formula.", 2, splitExponent, fillsSecond, Exposure::Pure},
      {"modf modff", "A formula.", 2, splitFraction, fillsSecond, Exposure::Pure},
  };
  return rows;
}

} // namespace breakpath::interp
