#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace breakpath {

struct CommandResult {
  /// The exit status, or 128 plus the number of the signal that ended the command.
  int status = 0;
  /// Standard output and standard error, interleaved.
  std::string output;
};

/// Runs a program from PATH to its end, with no shell and no input. Throws UserError if it cannot
/// be started.
CommandResult runCommand(const std::vector<std::string>& words,
                         const std::filesystem::path& directory = {});

} // namespace breakpath
