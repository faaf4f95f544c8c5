// The text that a `printf` format stands for.
#pragma once

#include "interp/models/stdio/formats.h"
#include "interp/models/text/units.h"

namespace breakpath::interp {

/// What the caller needs. With only checks, the text is left empty, and more formats can be served.
enum class Needs : bool { Checks, Text };

struct Printed : Text {
  /// With a `%n`, the text serves only for checks, and the call then runs natively.
  bool storesCount = false;
  /// The strings that went into it, and how many bytes of each were read.
  std::vector<std::pair<Value, Term>> strings;
};

/// Checks what the arguments point to, and changes nothing. Nothing if the call must run natively.
std::optional<Printed> printedText(LibraryCall& call, size_t format, Passed passed, unsigned unit,
                                   Needs needs);

} // namespace breakpath::interp
