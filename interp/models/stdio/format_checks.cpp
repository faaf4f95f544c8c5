#include "interp/models/stdio/format_checks.h"

#include "interp/models/text/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace breakpath::interp {
namespace {

void report(LibraryCall& call, size_t format, Term happens, const char* what) {
  call.path.check({BugKind::FormatString, happens, [&](ExecutionContext&, Finding& finding) {
                     finding.message =
                         fmt::format("the format of `{}` has {}", call.function.name, what);
                     return Touch{call[format], 1};
                   }});
}

/// One conversion may happen to find a usable pointer. Of many, one crashes on any build.
void preferManyConversions(ExecutionContext& path, const Text& text) {
  constexpr size_t enough = 12;
  const auto isInput = [](Term unit) { return !unit.constant(); };
  const size_t first = std::ranges::find_if(text.units, isInput) - text.units.begin();
  for (size_t at = first; at + 1 < std::min(text.units.size(), first + 2 * enough); at += 2)
    path.state.input.preferences.edit().push_back(
        (text.length > at + 1 && text.units[at] == '%' && text.units[at + 1] == 'n').expr());
}

} // namespace

void reportMissingArguments(LibraryCall& call, size_t format) {
  report(call, format, call.path.boolean(true), "more conversions than there are arguments");
  throw Ending{Ending::Bug};
}

std::optional<Text> checkFormatFromInput(LibraryCall& call, size_t format, unsigned unit,
                                         bool needsText) {
  ExecutionContext& path = call.path;
  Text text = readString(path, call[format], unit);
  text.terminate(unit);
  const Term no = path.boolean(false);
  Term hasPercent = no, hasConversion = no, hasChosen = no, choosesPointer = no;
  Term isAfterPercent = no;
  for (size_t at = 0; at < text.units.size(); ++at) {
    const Term each = text.units[at];
    const Term converts = isAfterPercent && each != '%';
    hasConversion = hasConversion || converts;
    if (!each.constant() || (at > 0 && !text.units[at - 1].constant()))
      hasChosen = hasChosen || converts;
    if (!each.constant())
      choosesPointer = choosesPointer || (converts && (each == 'n' || each == 's'));
    isAfterPercent = !isAfterPercent && each == '%';
    hasPercent = hasPercent || isAfterPercent;
  }
  // Input that only gives a width, say, is no bug.
  if (path.isPossible(choosesPointer)) {
    const auto preferences = path.state.input.preferences;
    preferManyConversions(path, text);
    report(call, format, hasChosen, "conversions that input chooses");
    path.state.input.preferences = preferences;
  }
  if (path.branch(needsText ? hasPercent : hasConversion)) return std::nullopt;
  return text;
}

} // namespace breakpath::interp
