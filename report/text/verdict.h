// What the results of an exploration come to, in words.
#pragma once

#include "suite/options.h"
#include "suite/results.h"

#include <cstdio>

namespace breakpath::report {

/// Such as "0..64 bytes of standard input".
std::string describeInputs(const suite::RunOptions& options, const suite::Results& results);
/// Such as "60 s, depth 10000, 1000000 paths, 4 GiB".
std::string describeLimits(const suite::Limits& limits);
/// Empty unless the run starts at a function.
std::string formatAssumptions(const suite::RunOptions& options);
/// Whether there are bugs and whether it is complete, and if not, why and how far it got. It has
/// colours if they suit `stream`.
std::string formatVerdict(const suite::Results& results, const suite::RunOptions& options,
                          std::FILE* stream);
std::string formatUnusedSuppressions(const suite::Results& results);
/// Such as "Reached 12 of 20 branches (60%) and 30 of 41 lines."
std::string formatReach(const suite::Reach& reach);

/// Indented, with their remedies, and only the first few of each sort.
std::string formatIncompleteness(const std::vector<suite::Incompleteness>& incompleteBecause);

} // namespace breakpath::report
