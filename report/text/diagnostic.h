// A finding, as a compiler would print it.
#pragma once

#include "suite/options.h"
#include "suite/results.h"

#include <cstdio>
#include <string>

namespace breakpath::report {

/// `replayCommand` is already quoted, or empty. It has colours if they suit `stream`.
std::string formatBug(const suite::Finding& bug, const std::string& replayCommand,
                      std::FILE* stream = stdout, const suite::RunOptions& options = {});

/// One for each part of the input, safe to print.
std::vector<std::string> inputLines(const debugger::Input& input);
/// The same, but the input of a driver is shown as the call that it makes.
std::vector<std::string> inputLines(const debugger::Input& input, const suite::RunOptions& options,
                                    bool isOfBug = true);
/// What a run that starts at a function takes for granted, safe to print.
std::vector<std::string> assumptionLines(const suite::RunOptions& options);

/// Quoted for a shell.
std::string replayCommandFor(const std::string& test, const suite::RunOptions& options);

} // namespace breakpath::report
