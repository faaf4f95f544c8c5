// What the results of an exploration come to, in words and as an exit status.
#pragma once

#include "analyzer/options.h"
#include "analyzer/results.h"

#include <cstdio>

namespace breakpath::cli {

/// Such as "0..64 bytes of standard input".
std::string describeSizes(const interp::InputOptions& input, const analyzer::Results& results);
/// Whether there are bugs and whether it is complete, and if not, why and how far it got. It has
/// colours if they suit `stream`.
std::string formatVerdict(const analyzer::Results& results, const analyzer::RunOptions& options,
                          std::FILE* stream);
/// Such as "Reached 12 of 20 branches (60%) and 30 of 41 lines."
std::string formatReach(const analyzer::Reach& reach);

/// Indented, and only the first few.
void printShortfalls(const std::vector<analyzer::Shortfall>& shortfalls);

int exitStatusOf(const analyzer::Results& results);

} // namespace breakpath::cli
