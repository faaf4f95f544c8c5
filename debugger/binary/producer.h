// What DW_AT_producer tells about how a unit was compiled.
//
//   GNU C17 12.2.0 -mtune=generic -g -O2 -std=gnu17
//   Debian clang version 19.1.7 (3) /usr/bin/clang -g -grecord-command-line -D NAME=a\ b x.c
#pragma once

#include "frontend/parse.h"

#include <string_view>

namespace breakpath::debugger {

frontend::Compiler compilerOf(std::string_view producer);

/// The compiler's version, such as "12.2.0", from a producer or the answer to `--version`.
std::string versionIn(std::string_view text);
/// Zero for no version.
int majorOf(std::string_view version);

/// GCC leaves out -D and -I. Clang records nothing unless it is asked to.
std::vector<std::string> recordedFlags(std::string_view producer);

/// Adds the -D or -U for a macro that -g3 recorded as "NAME VALUE", unless it is the compiler's
/// own.
void addMacroFlag(std::vector<std::string>& flags, std::string_view macro, bool defines);

/// Whether the last -O among `flags` is not -O0.
bool asksForOptimisation(const std::vector<std::string>& flags);

} // namespace breakpath::debugger
