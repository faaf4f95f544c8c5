// The bug `format-string`.
#pragma once

#include "interp/models/text/units.h"
#include "interp/semantics/control/library_call.h"

namespace breakpath::interp {

[[noreturn]] void reportMissingArguments(LibraryCall& call, size_t format);
/// For a format that depends on input. Reports the inputs that put a conversion into it. Gives what
/// the others print, or nothing if the call must run natively.
std::optional<Text> checkFormatFromInput(LibraryCall& call, size_t format, unsigned unit,
                                         bool needsText);

} // namespace breakpath::interp
