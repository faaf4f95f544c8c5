// Text to integers, in the C locale: one formula over the bytes, with no fork for a digit.
#include "interp/models/library.h"
#include "interp/models/text.h"
#include "interp/semantics/accesses.h"
#include "interp/semantics/pointers.h"

#include <bit>
#include <cerrno>

namespace breakpath::interp {
namespace {

struct Number {
  /// 64 bits.
  Term magnitude;
  Term isNegative;
  /// The magnitude does not fit.
  Term overflows;
  /// How many bytes belong to it.
  Term length;
};

Term isSpace(Term byte) { return byte == ' ' || byte - '\t' <= '\r' - '\t'; }

/// No less than `base` for a byte that is no digit.
Term digitValue(Term byte, unsigned base) {
  const Term decimal = byte - '0';
  if (base <= 10) return decimal;
  const Term letter = (byte | 0x20) - 'a';
  return (decimal < 10).choose(decimal, (letter < 26).choose(letter + 10, byte.like(0xff)));
}

Number scanNumber(Path& path, const Value& pointer, unsigned base) {
  const Term no = path.boolean(false);
  const unsigned greatestBase = base == 0 ? 16 : base;
  Number number{path.constant(0, 1), no, no, path.constant(0, 64)};
  Term inSpaces = !no;
  Term afterSign = no;
  Term inDigits = no;
  Term afterLoneZero = no;
  Term radix = path.constant(base == 0 ? 10 : base, 8);
  // The magnitude is only as wide as the digits so far can make it, which the solver repays.
  Bits greatest = 0;
  TextReader text(path, pointer);
  while (const auto next = text.next(inSpaces || afterSign || inDigits)) {
    const Term byte = *next;
    const Term starts = inSpaces || afterSign;
    const Term digit = digitValue(byte, greatestBase);
    const Term isDigit = (starts || inDigits) && digit < radix;
    if (!isDigit.isFalse()) {
      greatest = std::min(greatest, solver::lowBits(64)) * greatestBase + (greatestBase - 1);
      const unsigned width = greatest >> 64 ? 70 : std::bit_width(static_cast<uint64_t>(greatest));
      const Term old = number.magnitude.resize(width);
      const Term scaled =
          base != 0 ? old * base
                    : (radix == 10).choose(old * 10, (radix == 8).choose(old * 8, old * 16));
      const Term grown = scaled + digit.resize(std::bit_width(greatestBase - 1)).resize(width);
      if (width > 64) number.overflows = number.overflows || (isDigit && grown.extract(64, 6) != 0);
      number.magnitude = isDigit.choose(grown, old).resize(std::min(width, 64U));
      number.length = isDigit.choose(number.length.like(text.count()), number.length);
    }
    const Term isPrefix = base == 0 || base == 16 ? afterLoneZero && (byte | 0x20) == 'x' : no;
    afterLoneZero = starts && byte == '0';
    if (base == 0)
      radix = isPrefix.choose(radix.like(16), afterLoneZero.choose(radix.like(8), radix));
    number.isNegative = number.isNegative || (inSpaces && byte == '-');
    afterSign = inSpaces && (byte == '-' || byte == '+');
    inSpaces = inSpaces && isSpace(byte);
    inDigits = isDigit || isPrefix;
  }
  text.finish();
  number.magnitude = number.magnitude.resize(64);
  return number;
}

Term toInteger(LibraryCall& call, const Number& number, bool isSigned) {
  const Term magnitude = number.magnitude;
  const Term least = magnitude.like(uint64_t{1} << 63);
  const Term limit = isSigned ? number.isNegative.choose(least, ~least) : magnitude.like(~Bits{0});
  const Term isOutOfRange = number.overflows || magnitude > limit;
  call.setErrorNumber(isOutOfRange, ERANGE);
  return isOutOfRange.choose(limit, number.isNegative.choose(-magnitude, magnitude));
}

std::optional<Value> asciiToInteger(LibraryCall& call) {
  return call.result(toInteger(call, scanNumber(call.path, call[0], 10), true));
}

template <bool isSigned>
std::optional<Value> stringToInteger(LibraryCall& call) {
  Path& path = call.path;
  const auto base =
      static_cast<unsigned>(path.splitOn(call.integer(2, 32), 64, "the base of a number"));
  if (base == 1 || base > 36)
    return call.setErrorNumber(path.boolean(true), EINVAL), call.result(0);
  const Number number = scanNumber(path, call[0], base);
  if (!isNull(path, call[1]))
    store(path, call[1], {ir::Type::Pointer, 64}, advance(path, call[0], number.length));
  return call.result(toInteger(call, number, isSigned));
}

constexpr taint::LibraryEffect setsEnd{.writes = 1, .pointsInto = 0};

constexpr LibraryFunction rows[] = {
    {"atoi atol atoll", "", 1, asciiToInteger, onlyReads},
    {"strtol strtoll strtoq strtoimax", "", 3, stringToInteger<true>, setsEnd},
    {"strtoul strtoull strtouq strtoumax", "", 3, stringToInteger<false>, setsEnd},
};

} // namespace

std::span<const LibraryFunction> numberFunctions() { return rows; }

} // namespace breakpath::interp
