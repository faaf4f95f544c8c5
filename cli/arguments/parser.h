// Reads a command line by the tables of command_line.h.
#pragma once

#include "cli/arguments/command_line.h"

namespace breakpath::cli {

/// Does what the user asked for, and gives the exit status. Throws UserError for a bad line.
int runCommandLine(int argc, char** argv);

/// Reads the flags of one command, without starting it. Throws UserError.
Given readFlags(const Command& command, std::vector<std::string> words);

} // namespace breakpath::cli
