#pragma once

#include "suite/options.h"
#include "support/cancellation.h"

namespace breakpath::analyzer {

/// Runs the tests of the suite in `options.out` on the driver's observer, and adds the plan and
/// what each call gave to the suite.
void recordCalls(const suite::RunOptions& options, const Cancellation& cancellation);

} // namespace breakpath::analyzer
