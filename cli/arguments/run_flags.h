// The groups of flags that several commands share. The options must outlive the command.
#pragma once

#include "cli/arguments/command_line.h"
#include "suite/options.h"

namespace breakpath::cli {

void addCompilerFlags(Command& command, std::vector<std::string>& flags);
Flag& addFunctionFlag(Command& command, std::vector<std::string>& functions);
/// TARGET, how it was compiled, and where to start in it.
void addSourceFlags(Command& command, suite::RunOptions& options);
/// Those, and what the static pass must know of its input.
void addTargetFlags(Command& command, suite::RunOptions& options);
/// Those, and the sizes of the other input.
void addInputFlags(Command& command, suite::RunOptions& options);
void addCheckFlag(Command& command, interp::Options& options);
void addLimits(Command& command, suite::RunOptions& options);
void addStoreFlag(Command& command, std::vector<std::string>& stores);
void addSolverFlags(Command& command, solver::SolverOptions& options);
/// Those that decide the exit status.
void addGateFlags(Command& command, suite::RunOptions& options);
/// All of the above, and the rest that `run`, `update` and `split` have in common.
void addRunFlags(Command& command, suite::RunOptions& options);
void addJobsFlag(Command& command, suite::RunOptions& options);
Flag& addRangeFlag(Command& command, suite::RunOptions& options);

/// Call it first in `Command::start`: it takes the program's arguments, chooses the stores, and
/// notes the flags that a suite keeps.
void completeOptions(const Given& given, suite::RunOptions& options);
/// Reads into `options` the flags that `suite` has and `options` lacks.
void inheritFlags(const std::filesystem::path& suite, suite::RunOptions& options, bool isResuming);

} // namespace breakpath::cli
