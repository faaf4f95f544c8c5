// Writing to standard output and standard error. The program cannot see what it wrote there, so its
// arguments stay symbolic. Only the buffers are checked, and the count is worked out if it is used.
#include "interp/models/library.h"
#include "interp/models/text.h"
#include "interp/models/units.h"
#include "interp/semantics/accesses.h"
#include "interp/semantics/pointers.h"

#include <algorithm>

namespace breakpath::interp {
namespace {

using taint::PrintDirective;

bool isStandardOutput(const LibraryCall& call, size_t index) {
  const debugger::LibraryAddresses& library = call.path.engine.process.library();
  return call.is(index, library.standardOutput) || call.is(index, library.standardError);
}

/// The arguments that follow a format.
struct Printing {
  LibraryCall& call;
  size_t first;

  Term number(unsigned argument, unsigned width) const {
    return call.integer(first + argument, width);
  }
  /// Negative if there is none.
  Term amount(const PrintDirective::Amount& amount, int otherwise) const {
    if (amount.argument) return number(*amount.argument, 32).resize(64, true);
    return call.path.constant(amount.constant ? *amount.constant : int64_t{otherwise}, 64);
  }
};

Term integerLength(const Printing& printing, const PrintDirective& directive) {
  const char conversion = directive.conversion;
  const bool isSigned = conversion == 'd' || conversion == 'i';
  const unsigned base = conversion == 'o' ? 8 : conversion == 'u' || isSigned ? 10 : 16;
  const Term value = printing.number(*directive.argument, directive.bits).resize(64, isSigned);
  const Term isNegative = isSigned ? value.isNegative() : printing.call.path.boolean(false);
  const Term magnitude = isNegative.choose(-value, value);
  Term digits = value.like(0);
  uint64_t count = 0;
  for (Bits power = 1; power >> directive.bits == 0; power *= base)
    digits = (magnitude >= value.like(power)).choose(value.like(++count), digits);
  if (directive.alternative && base == 8) digits = digits + 1;
  const Term precision = printing.amount(directive.precision, 1);
  Term length = greaterOf(digits, precision.isNegative().choose(value.like(1), precision));
  if (directive.alternative && base == 16) length = (value == 0).choose(length, length + 2);
  const bool alwaysHasSign = isSigned && (directive.plusSign || directive.spaceSign);
  return alwaysHasSign ? length + 1 : isNegative.choose(length + 1, length);
}

Term textLength(const Printing& printing, const PrintDirective& directive) {
  Path& path = printing.call.path;
  const Value& text = printing.call[printing.first + *directive.argument];
  // A negative precision is a huge limit, which is as good as none.
  const Term limit = printing.amount(directive.precision, -1);
  if (isNull(path, text)) return (limit >= 6).choose(limit.like(6), limit.like(0));
  return stringLength(path, text, limit);
}

bool isInteger(const PrintDirective& directive) {
  return std::string_view("diouxX").find(directive.conversion) != std::string_view::npos;
}

bool canBeModelled(const Printing& printing, const PrintDirective& directive) {
  for (const auto argument :
       {directive.argument, directive.width.argument, directive.precision.argument})
    if (argument && printing.first + *argument >= printing.call.size()) return false;
  const char conversion = directive.conversion;
  const bool isNarrowText = (conversion == 's' || conversion == 'c') && directive.bits == 32;
  if (isNarrowText || conversion == 0 || conversion == '%') return true;
  if (conversion == 'n' || conversion == 's' || conversion == 'S') return false;
  return !printing.call.resultIsUsed() || (isInteger(directive) && !directive.groupsThousands);
}

std::optional<Value> print(LibraryCall& call, size_t formatIndex) {
  Path& path = call.path;
  const std::optional<std::string> format = constantString(path, call[formatIndex]);
  if (!format) return std::nullopt;
  const auto [parsed, isNew] = path.engine.printFormats.try_emplace(*format);
  if (isNew) parsed->second = taint::parsePrintFormat(*format);
  const Printing printing{call, formatIndex + 1};
  const auto isKnown = [&](const PrintDirective& each) { return canBeModelled(printing, each); };
  if (!parsed->second || !std::ranges::all_of(*parsed->second, isKnown)) return std::nullopt;

  Term total = path.constant(0, 64);
  for (const PrintDirective& directive : *parsed->second) {
    Term length = total.like(directive.conversion != 0);
    if (directive.conversion == 's') length = textLength(printing, directive);
    if (!call.resultIsUsed()) continue;
    if (isInteger(directive)) length = integerLength(printing, directive);
    const Term width = printing.amount(directive.width, 0);
    total = total + directive.textBefore.size() +
            greaterOf(length, width.isNegative().choose(-width, width));
  }
  return call.result(total);
}

std::optional<Value> modelPrintf(LibraryCall& call) { return print(call, 0); }

std::optional<Value> modelFprintf(LibraryCall& call) {
  return isStandardOutput(call, 0) ? print(call, 1) : std::nullopt;
}

std::optional<Value> modelPuts(LibraryCall& call) {
  return call.result(stringLength(call.path, call[0]) + 1);
}

std::optional<Value> modelFputs(LibraryCall& call) {
  if (!isStandardOutput(call, 1)) return std::nullopt;
  stringLength(call.path, call[0]);
  return call.result(1);
}

std::optional<Value> modelPutchar(LibraryCall& call) {
  return call.result(call.integer(0, 8).resize(32));
}

std::optional<Value> modelFputc(LibraryCall& call) {
  return isStandardOutput(call, 1) ? modelPutchar(call) : std::nullopt;
}

void checkWritten(LibraryCall& call, const Value& buffer, Term length) {
  if (length.greatest() > 0)
    Region(call.path, buffer, Access::Read).check(length, call.path.boolean(true));
}

std::optional<Value> modelFwrite(LibraryCall& call) {
  if (!isStandardOutput(call, 3)) return std::nullopt;
  const Term size = call.integer(1, 64);
  checkWritten(call, call[0], size * call.integer(2, 64));
  return call.result((size == 0).choose(size, call.integer(2, 64)));
}

std::optional<Value> modelWrite(LibraryCall& call) {
  if (!call.path.decide(call.integer(0, 32) - 1 <= 1)) return std::nullopt;
  checkWritten(call, call[1], call.integer(2, 64));
  return call.result(call.integer(2, 64));
}

std::optional<Value> modelFflush(LibraryCall& call) {
  return isStandardOutput(call, 0) ? std::optional(call.result(0)) : std::nullopt;
}

std::optional<Value> modelPerror(LibraryCall& call) {
  if (!isNull(call.path, call[0])) stringLength(call.path, call[0]);
  return Value{};
}

constexpr LibraryFunction rows[] = {
    {"printf", "", 1, modelPrintf, onlyReads},
    {"fprintf", "", 2, modelFprintf, onlyReads},
    {"puts", "", 1, modelPuts, onlyReads},
    {"fputs fputs_unlocked", "", 2, modelFputs, onlyReads},
    {"putchar putchar_unlocked", "", 1, modelPutchar, onlyReads},
    {"fputc putc fputc_unlocked putc_unlocked _IO_putc", "", 2, modelFputc, onlyReads},
    {"fwrite fwrite_unlocked", "", 4, modelFwrite, onlyReads},
    {"write", "", 3, modelWrite, onlyReads},
    {"fflush fflush_unlocked", "", 1, modelFflush, onlyReads},
    {"perror", "", 1, modelPerror, onlyReads},
};

} // namespace

std::span<const LibraryFunction> outputFunctions() { return rows; }

} // namespace breakpath::interp
