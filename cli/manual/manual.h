// The manual page and the shells' completion, made from the tables that the parser reads, so that
// they cannot fall behind it.
#pragma once

#include "cli/arguments/command_line.h"

#include <string>

namespace breakpath::cli {

/// In roff, for section 1.
std::string formatManualPage(const Commands& commands);

std::string formatBashCompletion(const Commands& commands);
std::string formatZshCompletion(const Commands& commands);
std::string formatFishCompletion(const Commands& commands);

} // namespace breakpath::cli
