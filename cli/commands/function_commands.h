// Commands that start at functions, and not at `main`.
#pragma once

#include "cli/commands/commands.h"

namespace breakpath::cli {

/// What is done for each function. `folder` is that of its own suite within the whole, or empty if
/// there is only one.
struct FunctionCommand {
  std::function<int(suite::RunOptions, const std::filesystem::path& folder)> start;
  /// Comes before that, and before the options are fitted to the driver.
  std::function<void(suite::RunOptions&, const std::filesystem::path& folder)> prepare =
      [](auto&, auto&) {};
  bool writesSuite = false;
  /// It can use time that others have left, with `resumes`.
  bool canResume = false;
  /// The suite that it updates, if any.
  std::filesystem::path from;
};

/// Without `options.functions`, it only starts the command.
int forEachFunction(suite::RunOptions options, const FunctionCommand& command);
/// Gives the options a driver, if they name a function. Throws UserError unless that is exactly
/// one.
void chooseOneFunction(suite::RunOptions& options);

/// Tests of functions run on drivers that are built for the targets, and others as they are.
int replayCalls(const ReplayOptions& options);

int driverCommand(suite::RunOptions options);

} // namespace breakpath::cli
