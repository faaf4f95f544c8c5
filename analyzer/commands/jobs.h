// Cuts a run into jobs for many machines, and joins their results.
//
// A job is a suite that has stopped before its first path, so `run --resume` runs it. The folder
// that holds the jobs is a suite too, with what was found while they were being cut.
#pragma once

#include "suite/options.h"
#include "suite/results.h"
#include "support/cancellation.h"

namespace breakpath::analyzer {

std::filesystem::path jobFolder(const std::filesystem::path& plan, uint64_t job);

/// Writes jobs 1 to `count` into `options.out`. Throws UserError if it cannot start.
void split(suite::RunOptions& options, uint64_t count, Cancellation& cancellation);

/// Writes the suite of the whole run to `options.out`. A job that is missing, damaged or unfinished
/// is named among the reasons for incompleteness. Throws UserError if `plan` was not written by
/// split().
suite::Results gather(const std::filesystem::path& plan, const suite::RunOptions& options);

} // namespace breakpath::analyzer
