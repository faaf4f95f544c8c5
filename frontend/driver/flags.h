// A compiler's command line says much that does not bear on parsing, and GCC's says much that
// Clang refuses. So only what is known to matter is kept.
#pragma once

#include "frontend/parse.h"

#include <string>
#include <vector>

namespace breakpath::frontend {

/// By its flags, or else by its name.
bool isWrittenInCpp(const SourceUnit& unit);

/// The arguments for Clang's driver, its own name first. Throws UserError if a response file cannot
/// be read.
std::vector<std::string> driverArguments(const SourceUnit& unit);

} // namespace breakpath::frontend
