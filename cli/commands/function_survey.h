// One command on several functions, which share its time.
#pragma once

#include "analyzer/functions/function_set.h"
#include "cli/commands/function_commands.h"

namespace breakpath::cli {

using Functions = std::vector<const analyzer::FunctionSet::Function*>;

/// One for each, with no extension.
std::vector<std::string> fileNamesFor(const Functions& chosen,
                                      const analyzer::FunctionSet& functions);

/// Runs the command on one function, and completes its suite.
int startWith(std::shared_ptr<const suite::Driver> driver, suite::RunOptions options,
              const FunctionCommand& command, const std::filesystem::path& folder);

/// Each has a process of its own, and a suite in a folder of its own within `options.out`.
int surveyFunctions(const suite::RunOptions& options, const FunctionCommand& command,
                    analyzer::FunctionSet& functions, const Functions& chosen);

} // namespace breakpath::cli
