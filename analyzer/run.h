// `breakpath run` as a function.
#pragma once

#include "analyzer/options.h"
#include "analyzer/results.h"
#include "support/cancellation.h"

namespace breakpath::analyzer {

/// Explores the program and writes its suite. It sets the deadline of `cancellation`. Throws
/// UserError if it cannot start.
Results run(const RunOptions& options, Observer& observer, Cancellation& cancellation);

} // namespace breakpath::analyzer
