// Runs the jobs of a split as a Slurm job array. Slurm does all the scheduling.
#pragma once

#include "suite/options.h"
#include "suite/results.h"
#include "support/cancellation.h"

namespace breakpath::analyzer {

/// Splits the run into `options.jobs` jobs in a folder beside `options.out`, waits for them, and
/// gathers them. An interrupt cancels them. The nodes must see our files under the same paths.
/// Throws UserError if it cannot start, or Slurm refuses the array.
suite::Results runOnSlurm(const suite::RunOptions& options, Cancellation& cancellation);

} // namespace breakpath::analyzer
