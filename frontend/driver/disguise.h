// Shows the user's code the macros that its own compiler showed it, so that the same branches of
// `#if` are taken. System headers still see Clang, or they would use what only GCC can parse.
#pragma once

#include "frontend/compiler_profile.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace breakpath::frontend {

/// To be called before the unit is parsed.
void disguise(clang::Preprocessor& preprocessor, const CompilerProfile::Macros& macros);

} // namespace breakpath::frontend
