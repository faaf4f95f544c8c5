#include "interp/models/stdio/printing.h"

#include "interp/models/stdio/format_checks.h"
#include "interp/models/text/characters.h"
#include "interp/models/text/text.h"
#include "interp/semantics/values/pointers.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>

namespace breakpath::interp {
namespace {

using frontend::PrintDirective;

bool isFloat(const PrintDirective& directive) { return isOneOf(directive, floatConversions); }

unsigned unitOfArgument(const PrintDirective& directive) {
  return isOneOf(directive, "SC") || directive.bits == 64 ? wide : narrow;
}

/// Most significant first, in 8 bits each. It subtracts, as a divider is far harder to solve.
std::vector<Term> digitsOf(Term number, unsigned base) {
  std::vector<Bits> powers;
  for (Bits power = 1; power <= number.greatest(); power *= base) powers.push_back(power);
  std::vector<Term> digits;
  for (size_t i = powers.size(); i-- > 0;) {
    const Bits power = powers[i];
    if (number.constant() || base != 10) {
      const Term leading = number / number.like(power);
      digits.push_back(number.constant() ? leading.like(leading.least() % base).resize(8)
                                         : leading.resize(8) & (base - 1));
      continue;
    }
    Term digit = number.like(0).resize(1);
    for (unsigned bit = 4; bit-- > 0;) {
      const Bits part = power << bit;
      const Term fits = part <= number.greatest() ? number >= number.like(part) : number != number;
      digit = digit.above(fits);
      const unsigned width =
          std::bit_width(static_cast<uint64_t>(std::min(part, solver::lowBits(number.width()))));
      number = fits.choose(number - number.like(part), number).resize(width);
    }
    digits.push_back(digit.resize(8));
  }
  return digits;
}

class Printer {
public:
  Printer(LibraryCall& call, const FormatArguments& arguments, unsigned unit)
      : call_(call), path_(call.path), arguments_(arguments), unit_(unit) {}

  bool canServe(const PrintDirective& directive, Needs needs) const {
    for (const auto argument :
         {directive.argument, directive.width.argument, directive.precision.argument})
      if (argument &&
          (*argument >= arguments_.size() || arguments_.passingOf(*argument).aggregateSize))
        return false;
    if (!directive.argument) return needs == Needs::Checks || directive.conversion != 'm';
    // Floats travel apart, so one in the wrong place moves all the other arguments.
    const ir::Type type = arguments_.passingOf(*directive.argument).type;
    if (isFloat(directive) != (type.kind == ir::Type::Float)) return false;
    if (isOneOf(directive, "sSn")) return type.bits == 64;
    if (!isFloat(directive) && !isOneOf(directive, "diouxXpcC")) return false;
    if (needs == Needs::Checks) return true;
    if (isFloat(directive) || directive.groupsThousands) return isInCLocale(path_);
    return isOneOf(directive, "cC") || type.bits >= directive.bits;
  }

  bool check(const PrintDirective& directive) {
    if (directive.conversion == 'n')
      checkedRegion(path_, arguments_[*directive.argument], path_.constant(directive.bits / 8, 64),
                    Access::Write);
    if (!isOneOf(directive, "sS")) return true;
    const Value& string = arguments_[*directive.argument];
    // GCC may have made it a call of `puts`, which does not take a null pointer.
    if (isNull(path_, string)) return !isExpandedInPlace(call_);
    stringLength(path_, string, unitOfArgument(directive), limitOf(directive));
    return true;
  }

  Text literal(std::string_view characters) const {
    Text text{{}, path_.constant(characters.size(), 64)};
    for (const unsigned char each : characters)
      text.units.push_back(path_.constant(each, 8 * unit_));
    return text;
  }

  std::optional<Text> field(const PrintDirective& directive) {
    if (!directive.argument) return literal(directive.conversion == '%' ? "%" : "");
    if (directive.conversion == 'n') return check(directive), literal("");
    const int64_t signedWidth = settle(directive.width, 0);
    const Layout layout{directive, static_cast<uint64_t>(std::abs(signedWidth)),
                        isOneOf(directive, "sS") ? -1 : settle(directive.precision, -1),
                        directive.leftJustified || signedWidth < 0};
    if (layout.width > widest || layout.precision > int64_t{widest}) return std::nullopt;
    std::optional<Text> body = isOneOf(directive, "sS")   ? string(directive)
                               : isOneOf(directive, "cC") ? character(directive)
                               : isFloat(directive)       ? floating(layout)
                                                          : integer(layout);
    if (!body || body->length.least() >= layout.width) return body;
    Text spaces = literal(std::string(layout.width - body->length.least(), ' '));
    spaces.length = greaterOf(body->length, body->length.like(layout.width)) - body->length;
    if (layout.isLeftJustified) return body->append(spaces), body;
    return spaces.append(*body), spaces;
  }

  std::vector<std::pair<Value, Term>> strings;

private:
  static constexpr uint64_t widest = 1 << 16;

  struct Layout {
    const PrintDirective& directive;
    uint64_t width;
    /// Negative if there is none.
    int64_t precision;
    bool isLeftJustified;
  };

  Term amount(const PrintDirective::Amount& amount, int otherwise) const {
    if (amount.argument) return arguments_.integer(*amount.argument, 32).resize(64, true);
    return path_.constant(amount.constant ? *amount.constant : int64_t{otherwise}, 64);
  }

  int64_t settle(const PrintDirective::Amount& given, int otherwise) const {
    constexpr uint64_t mostValues = 512;
    const Term centred = amount(given, otherwise) + mostValues / 2;
    return path_.splitOn(centred, mostValues, "a width or precision") - mostValues / 2;
  }

  /// A negative precision is a huge limit, which is as good as none.
  Term limitOf(const PrintDirective& directive) const { return amount(directive.precision, -1); }

  /// Narrow and wide characters correspond one to one only in ASCII.
  std::optional<Text> inOwnUnits(Text text) const {
    if (text.units.empty() || text.units[0].width() == 8 * unit_) return text;
    Term isAscii = path_.boolean(true);
    for (size_t i = 0; i < text.units.size(); ++i) {
      isAscii = isAscii && (text.length <= i || text.units[i] < 0x80);
      text.units[i] = text.units[i].resize(8 * unit_);
    }
    return path_.branch(isAscii) ? std::optional(std::move(text)) : std::nullopt;
  }

  std::optional<Text> string(const PrintDirective& directive) {
    const Value& pointer = arguments_[*directive.argument];
    const Term limit = limitOf(directive);
    if (!isNull(path_, pointer)) {
      Text read = readString(path_, pointer, unitOfArgument(directive), limit);
      strings.emplace_back(pointer, lesserOf(read.length + 1, limit) * unitOfArgument(directive));
      return inOwnUnits(std::move(read));
    }
    if (isExpandedInPlace(call_)) return std::nullopt;
    Text text = literal("(null)");
    text.length = (limit >= text.length).choose(text.length, limit.like(0));
    return text;
  }

  std::optional<Text> character(const PrintDirective& directive) const {
    const Term unit = arguments_.integer(*directive.argument, 8 * unitOfArgument(directive));
    return inOwnUnits({{unit}, path_.constant(1, 64)});
  }

  /// Our own C library does it, if the number is known.
  std::optional<Text> floating(const Layout& layout) const {
    const PrintDirective& directive = layout.directive;
    const unsigned width = arguments_.passingOf(*directive.argument).type.bits;
    const Term number = arguments_.integer(*directive.argument, width);
    if (!number.expr().isConstant() || (width > 64) != directive.isLongDouble) return std::nullopt;
    std::string format = "%";
    for (const auto& [isSet, flag] : {std::pair{layout.isLeftJustified, '-'},
                                      {directive.plusSign, '+'},
                                      {directive.spaceSign, ' '},
                                      {directive.alternative, '#'},
                                      {directive.zeroPadded, '0'}})
      if (isSet) format += flag;
    format += width > 64 ? "*.*L" : "*.*";
    format += directive.conversion;
    const auto print = [&]<typename Float>(Float value) {
      const Bits bits = number.expr().value();
      std::memcpy(&value, &bits, width / 8);
      const auto into = [&](char* buffer, size_t size) {
        return std::snprintf(buffer, size, format.c_str(), static_cast<int>(layout.width),
                             static_cast<int>(layout.precision), value);
      };
      std::string text(into(nullptr, 0), ' ');
      into(text.data(), text.size() + 1);
      return literal(text);
    };
    return width > 64 ? print(0.0L) : print(0.0);
  }

  Text prefixOf(const PrintDirective& directive, Term isNegative, Term isZero) const {
    Text prefix = literal("");
    if (isOneOf(directive, "dip")) {
      prefix = literal(directive.plusSign ? "+" : " ");
      prefix.units[0] = isNegative.choose(prefix.units[0].like('-'), prefix.units[0]);
      if (!directive.plusSign && !directive.spaceSign) prefix.length = isNegative.resize(64);
    }
    if (directive.conversion == 'p' || (directive.alternative && isOneOf(directive, "xX"))) {
      Text base = literal(directive.conversion == 'X' ? "0X" : "0x");
      base.length = isZero.choose(base.length.like(0), base.length);
      prefix.append(base);
    }
    return prefix;
  }

  std::optional<Text> integer(const Layout& layout) const {
    const PrintDirective& directive = layout.directive;
    const bool isPointer = directive.conversion == 'p';
    const Term value = arguments_.integer(*directive.argument, isPointer ? 64 : directive.bits);
    if (isPointer && addressOf(path_, arguments_[*directive.argument]).indeterminate)
      return std::nullopt;
    if (isPointer && path_.branch(value == 0)) return literal("(nil)");
    const Term isNegative = isOneOf(directive, "di") ? value.isNegative() : path_.boolean(false);
    const Term magnitude = isNegative.choose(-value, value);
    const unsigned base = directive.conversion == 'o' ? 8 : isOneOf(directive, "diu") ? 10 : 16;
    const std::vector<Term> digits = digitsOf(magnitude, base);

    Text text = prefixOf(directive, isNegative, value == 0);
    Term count = path_.constant(0, 64);
    Bits power = 1;
    for (size_t i = 1; i <= digits.size(); ++i, power *= base)
      count = (magnitude >= magnitude.like(power)).choose(count.like(i), count);
    if (directive.alternative && base == 8) count = count + 1;
    const uint64_t leastCount = layout.precision < 0 ? 1 : layout.precision;
    count = greaterOf(count, count.like(leastCount));
    const bool fillsWidth = directive.zeroPadded && !layout.isLeftJustified && layout.precision < 0;
    if (fillsWidth) count = greaterOf(count + text.length, count.like(layout.width)) - text.length;

    const uint64_t most = std::max({digits.size() + 1, leastCount, fillsWidth ? layout.width : 0});
    std::vector<Term> units(most - digits.size(), path_.constant('0', 8 * unit_));
    const char firstLetter = directive.conversion == 'X' ? 'A' : 'a';
    for (const Term digit : digits) {
      const Term decimal = digit | '0';
      const Term shown =
          base == 16 ? (digit < 10).choose(decimal, digit + (firstLetter - 10)) : decimal;
      units.push_back(shown.resize(8 * unit_));
    }
    text.append(
        {unitsFrom(units, count.like(most) - count, std::min(most, count.greatest())), count});
    return text;
  }

  LibraryCall& call_;
  ExecutionContext& path_;
  const FormatArguments& arguments_;
  unsigned unit_;
};

} // namespace

std::optional<Printed> printedText(LibraryCall& call, size_t format, Passed passed, unsigned unit,
                                   Needs needs) {
  const std::optional<std::string> source = constantString(call.path, call[format], unit);
  const auto arguments = FormatArguments::of(call, format + 1, passed);
  if (!source) {
    std::optional<Text> plain = checkFormatFromInput(call, format, unit, needs == Needs::Text);
    return plain ? std::optional(Printed{std::move(*plain)}) : std::nullopt;
  }
  if (!arguments) return std::nullopt;
  const auto& directives = call.path.image().formats.print(*source);
  const auto isMissing = [&](const PrintDirective& each) {
    return each.argument >= arguments->size();
  };
  if (directives && std::ranges::any_of(*directives, isMissing))
    reportMissingArguments(call, format);
  Printer printer(call, *arguments, unit);
  const auto canServe = [&](const PrintDirective& each) { return printer.canServe(each, needs); };
  if (!directives || !std::ranges::all_of(*directives, canServe)) return std::nullopt;

  Printed text{printer.literal("")};
  bool isWhole = true;
  for (const PrintDirective& directive : *directives) {
    text.storesCount |= directive.conversion == 'n';
    // The strings are checked even in a call that will run natively.
    if (needs == Needs::Checks || !isWhole) {
      isWhole &= printer.check(directive);
    } else if (const std::optional<Text> field = printer.field(directive)) {
      text.append(printer.literal(directive.textBefore));
      text.append(*field);
    } else {
      isWhole = false;
    }
  }
  text.strings = std::move(printer.strings);
  return isWhole ? std::optional(std::move(text)) : std::nullopt;
}

} // namespace breakpath::interp
