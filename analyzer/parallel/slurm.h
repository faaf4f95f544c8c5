// Runs the jobs of a split as a Slurm job array. Slurm does all the scheduling.
#pragma once

#include "analyzer/options.h"
#include "analyzer/results.h"
#include "support/cancellation.h"

namespace breakpath::analyzer {

/// Splits the run into `options.jobs` jobs in a folder beside `options.out`, waits for them, and
/// gathers them. An interrupt cancels them. The nodes must see our files under the same paths.
/// Throws UserError if it cannot start, or Slurm refuses the array.
Results runOnSlurm(const RunOptions& options, Cancellation& cancellation);

} // namespace breakpath::analyzer
