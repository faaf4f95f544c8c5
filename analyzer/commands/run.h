// `breakpath run` as a function.
#pragma once

#include "analyzer/exploration.h"
#include "suite/results.h"

namespace breakpath::analyzer {

/// Explores the program and writes its suite. It sets the deadline of `cancellation`. Throws
/// UserError if it cannot start. `options` gains the inputs that were chosen.
suite::Results run(suite::RunOptions& options, const Callbacks& callbacks,
                   Cancellation& cancellation);

} // namespace breakpath::analyzer
