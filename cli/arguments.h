// The command line. CLI11 is slow to compile, so all flags of all commands are in one file.
#pragma once

#include "cli/commands.h"

#include <functional>

namespace breakpath::cli {

/// Gives what the user asked for, ready to run. Throws UserError for a bad command line.
std::function<int()> parseArguments(int argc, char** argv);

} // namespace breakpath::cli
