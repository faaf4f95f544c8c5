// A finding, as a compiler would print it.
#pragma once

#include "analyzer/results.h"

#include <string>

namespace breakpath::cli {

/// For standard output. `replayCommand` is already quoted, or empty.
std::string formatBug(const analyzer::Bug& bug, const std::string& replayCommand);

/// One for each part of the input, safe to print.
std::vector<std::string> inputLines(const debugger::Input& input);

} // namespace breakpath::cli
