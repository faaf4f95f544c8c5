// `sprintf` and its kin, which print into the program's own memory.
#include "interp/models/stdio/printing.h"
#include "interp/models/text/write_checks.h"
#include "interp/semantics/context/checks.h"
#include "interp/semantics/control/self_check.h"
#include "interp/semantics/memory/input_size.h"

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

void checkSources(LibraryCall& call, const Printed& text, Term written) {
  for (const auto& [string, bytes] : text.strings)
    checkDisjoint(call, call[0], written, string, bytes);
}

/// `room` is the argument with which a `_chk` spelling says how much the compiler saw.
template <Passed passed, size_t format = 1, size_t room = 0>
std::optional<Value> printWhole(LibraryCall& call) {
  std::optional<Printed> text = printedText(call, format, passed, narrow, Needs::Text);
  if (!text) return std::nullopt;
  if (room != 0) checkFortified(call, text->length >= call.integer(room, 64));
  if (text->storesCount)
    return checkedRegion(call.path, call[0], text->length + 1, Access::Write), std::nullopt;
  checkSources(call, *text, text->length + 1);
  noteWriteOfInput(call.path, call[0], text->length + 1);
  text->terminate(narrow);
  writeUnits(call.path, call[0], text->units, text->length + 1);
  return call.result(text->length);
}

template <unsigned unit, Passed passed, size_t format = 2, size_t room = 0>
std::optional<Value> printLimited(LibraryCall& call) {
  ExecutionContext& path = call.path;
  path.relyOn(call[1]);
  const Term limit = call.integer(1, 64);
  if (room != 0) checkFortified(call, limit > call.integer(room, 64));
  if (unit == wide && path.branch(limit == 0)) return call.result(-1);
  std::optional<Printed> text = printedText(call, format, passed, unit, Needs::Text);
  if (!text) return checkLimit(call, call[0], limit, unit), std::nullopt;

  const Term length = text->length;
  const Term fits = length < limit;
  text->length = fits.choose(length, limit - 1);
  text->terminate(unit);
  if (unit == wide) selfCheckWhere(call, !fits);
  // An older `swprintf` leaves what it cuts short unterminated, unless that is empty.
  const bool terminates = unit == narrow || path.image().glibc.terminatesCutWideText;
  const Term count =
      fits.choose(length + 1, terminates ? limit : greaterOf(limit - 1, limit.like(1)));
  auto target = checkedRegion(path, call[0], bytesOf(count, unit), Access::Write);
  checkLimit(call, call[0], limit, unit);
  checkSources(call, *text, bytesOf(count, unit));
  noteWriteOfInput(path, call[0], bytesOf(count, unit), bytesOf(limit - 1, unit), unit);
  if (text->storesCount) return std::nullopt;
  if (target) storeUnits(*target, text->units, count);
  if (unit == wide && terminates) call.setErrorNumber(length > limit, E2BIG);
  return call.result(unit == narrow ? length : fits.choose(length, length.like(-1)));
}

constexpr taint::LibraryEffect printsIntoFirst{.writes = 0};
using enum Passed;

constexpr LibraryFunction rows[] = {
    {"sprintf", "Real bytes, with no fork on their number.", 2, printWhole<Directly>,
     printsIntoFirst},
    {"vsprintf", "As `sprintf`.", 3, printWhole<InList>, printsIntoFirst},
    {"snprintf", "As `sprintf`. Reports `oversized-limit`.", 3, printLimited<narrow, Directly>,
     printsIntoFirst},
    {"vsnprintf", "As `snprintf`.", 4, printLimited<narrow, InList>, printsIntoFirst},
    {"swprintf", "As `snprintf`.", 3, printLimited<wide, Directly>, printsIntoFirst},
    {"vswprintf", "As `snprintf`.", 4, printLimited<wide, InList>, printsIntoFirst},
    {"__sprintf_chk", "As `sprintf`, or an `abort`.", 4, printWhole<Directly, 3, 2>,
     printsIntoFirst},
    {"__vsprintf_chk", "As `sprintf`, or an `abort`.", 5, printWhole<InList, 3, 2>,
     printsIntoFirst},
    {"__snprintf_chk", "As `snprintf`, or an `abort`.", 5, printLimited<narrow, Directly, 4, 3>,
     printsIntoFirst},
    {"__vsnprintf_chk", "As `snprintf`, or an `abort`.", 6, printLimited<narrow, InList, 4, 3>,
     printsIntoFirst},
    {"asprintf vasprintf", "Native.", 0, nullptr, {{.writes = 0, .allocates = true}}},
};

} // namespace

std::span<const LibraryFunction> stringPrintingFunctions() { return rows; }

} // namespace breakpath::interp
