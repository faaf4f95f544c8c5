// Text to numbers.
#include "interp/models/text/characters.h"
#include "interp/models/text/float_parser.h"
#include "interp/models/text/number_parser.h"
#include "interp/models/text/text.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/values/pointers.h"

#include <algorithm>
#include <cerrno>

namespace breakpath::interp {
namespace {

/// Offers `parser` the text after any spaces, and finishes the scan. Gives the place after the last
/// unit that `endsNumber`, or the start if there is none.
template <typename Parser>
Term scanNumber(ExecutionContext& path, TextScan& scan, Parser& parser,
                Term (Parser::*endsNumber)() const) {
  Term inSpaces = path.boolean(false);
  Term end = scan.start();
  while (const auto next = scan.next()) {
    // A space is neither a sign nor a digit, so the number may be offered each of them.
    const Term starts = inSpaces || scan.startsHere();
    const Term isTaken = parser.step(*next, starts, path.boolean(true));
    inSpaces = starts && isSpace(*next);
    end = (parser.*endsNumber)().choose(end.like(scan.index() + 1), end);
    scan.stopIf(!inSpaces && !isTaken);
  }
  scan.finish();
  return end;
}

Value parseInteger(LibraryCall& call, unsigned unit, unsigned base, bool isSigned,
                   const Value& endHolder) {
  ExecutionContext& path = call.path;
  NumberParser parser(path, base, binaryPrefixOf(call.function));
  TextScan scan(path, call[0], unit);
  const Term end = scanNumber(path, scan, parser, &NumberParser::tookDigit);
  if (!isNull(path, endHolder)) store(path, endHolder, pointerType, scan.pointerTo(end));
  const unsigned width = std::clamp<unsigned>(path.frame().node().type.bits, 32, 64);
  const NumberParser::Integer integer = parser.result(width, isSigned);
  call.setErrorNumber(integer.isOutOfRange, ERANGE);
  return call.result(integer.value);
}

std::optional<Value> asciiToInteger(LibraryCall& call) {
  return parseInteger(call, narrow, 10, true, {});
}

template <unsigned unit, bool isSigned>
std::optional<Value> stringToInteger(LibraryCall& call) {
  ExecutionContext& path = call.path;
  const Term base = call.integer(2, 32);
  if (unit == wide && !isInCLocale(path)) return std::nullopt;
  if (path.branch(base == 1 || base > 36))
    return call.setErrorNumber(path.boolean(true), EINVAL), call.result(0);
  return parseInteger(call, unit, path.splitOn(base, 64, "the base of a number"), isSigned,
                      call[1]);
}

template <unsigned unit>
std::optional<Value> stringToFloat(LibraryCall& call) {
  ExecutionContext& path = call.path;
  const ir::Type type = path.frame().node().type;
  if (type.kind != ir::Type::Float || type.bits > 80 || !isInCLocale(path)) return std::nullopt;
  FloatParser parser(path, type.bits, FloatParser::Dialect::Strtod);
  TextScan scan(path, call[0], unit);
  const Term end = scanNumber(path, scan, parser, &FloatParser::endsNumber);
  if (!path.branch(!parser.isTooLong())) return std::nullopt;
  const auto [value, isOutOfRange] = parser.result();
  if (call.size() > 1 && !isNull(path, call[1]))
    store(path, call[1], pointerType, scan.pointerTo(end));
  call.setErrorNumber(isOutOfRange, ERANGE);
  return Value::of(value.expr());
}

constexpr taint::LibraryEffect setsEnd{.writes = 1, .pointsInto = 0};

constexpr LibraryFunction rows[] = {
    {"atoi atol atoll", "One formula, with no fork.", 1, asciiToInteger, onlyReads},
    {"strtol strtoll strtoq strtoimax", "As `atoi`, with the end and `errno`.", 3,
     stringToInteger<narrow, true>, setsEnd},
    {"strtoul strtoull strtouq strtoumax", "As `strtol`.", 3, stringToInteger<narrow, false>,
     setsEnd},
    {"wcstol wcstoll wcstoimax", "As `strtol`, in the C locale.", 3, stringToInteger<wide, true>,
     setsEnd},
    {"wcstoul wcstoull wcstoumax", "As `strtol`, in the C locale.", 3, stringToInteger<wide, false>,
     setsEnd},
    {"__isoc23_strtol __isoc23_strtoll __isoc23_strtoimax", "As `strtol`, with the prefix `0b`.", 3,
     stringToInteger<narrow, true>, setsEnd},
    {"__isoc23_strtoul __isoc23_strtoull __isoc23_strtoumax", "The same.", 3,
     stringToInteger<narrow, false>, setsEnd},
    {"__isoc23_wcstol __isoc23_wcstoll __isoc23_wcstoimax", "The same, in the C locale.", 3,
     stringToInteger<wide, true>, setsEnd},
    {"__isoc23_wcstoul __isoc23_wcstoull __isoc23_wcstoumax", "The same, in the C locale.", 3,
     stringToInteger<wide, false>, setsEnd},
    {"atof", "Any form of up to 75 characters, with no fork.", 1, stringToFloat<narrow>, onlyReads},
    {"strtod strtof strtold", "As `atof`, with the end and `errno`.", 2, stringToFloat<narrow>,
     setsEnd},
    {"wcstod wcstof wcstold", "As `strtod`.", 2, stringToFloat<wide>, setsEnd},
};

} // namespace

std::span<const LibraryFunction> numberFunctions() { return rows; }

} // namespace breakpath::interp
