// `breakpath run` as a function.
#pragma once

#include "analyzer/observers/progress_observer.h"
#include "suite/options.h"
#include "suite/results.h"
#include "support/cancellation.h"

namespace breakpath::analyzer {

/// Explores the program and writes its suite. It sets the deadline of `cancellation`. Throws
/// UserError if it cannot start.
suite::Results run(const suite::RunOptions& options, ProgressObserver& observer,
                   Cancellation& cancellation);

} // namespace breakpath::analyzer
