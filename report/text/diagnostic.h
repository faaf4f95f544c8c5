// A finding, as a compiler would print it.
#pragma once

#include "suite/options.h"
#include "suite/results.h"

#include <cstdio>
#include <string>

namespace breakpath::report {

/// `replayCommand` is already quoted, or empty. It has colours if they suit `stream`.
std::string formatBug(const suite::Finding& bug, const std::string& replayCommand,
                      std::FILE* stream = stdout);

/// One for each part of the input, safe to print.
std::vector<std::string> inputLines(const debugger::Input& input);

/// Quoted for a shell.
std::string replayCommandFor(const std::string& test, const suite::RunOptions& options);

} // namespace breakpath::report
