// A finding, as a compiler would print it.
#pragma once

#include "analyzer/results.h"

#include <cstdio>
#include <string>

namespace breakpath::cli {

/// `replayCommand` is already quoted, or empty. It has colours if they suit `stream`.
std::string formatBug(const analyzer::Bug& bug, const std::string& replayCommand,
                      std::FILE* stream = stdout);

/// One for each part of the input, safe to print.
std::vector<std::string> inputLines(const debugger::Input& input);

} // namespace breakpath::cli
