#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace breakpath {

struct CommandResult {
  /// The exit status, or 128 plus the number of the signal that ended the command.
  int status = 0;
  /// Standard output and standard error, interleaved.
  std::string output;
};

struct CommandOptions {
  /// Each as NAME=VALUE. They replace our own variables of those names.
  std::vector<std::string> variables;
  /// Asked every few milliseconds. Once it says so, the command and all that it started are killed.
  std::function<bool()> shouldStop;
};

/// Runs a program from PATH to its end, with no shell and no input. Throws UserError if it cannot
/// be started.
CommandResult runCommand(const std::vector<std::string>& words,
                         const std::filesystem::path& directory = {},
                         const CommandOptions& options = {});

} // namespace breakpath
