// What other models need of the locale.
#pragma once

#include "interp/models/library.h"

namespace breakpath::interp {

/// False once the program may have chosen another.
bool isInCLocale(ExecutionContext& path);
/// Of a byte, in the current locale.
Term lowerCase(ExecutionContext& path, Term byte);

} // namespace breakpath::interp
