// The steps that `run`, `update` and `split` have in common.
#pragma once

#include "analyzer/observers/progress_observer.h"
#include "analyzer/target/target.h"
#include "suite/suite.h"
#include "support/cancellation.h"

namespace breakpath::analyzer {

struct Exploration {
  const suite::RunOptions& options;
  const Target& target;
  /// Its tests and answers spare the solver.
  const suite::Suite& earlier;
  ProgressObserver& observer;
  const Cancellation& cancellation;
};

/// Sets the deadline, and builds the target if need be.
Target prepare(const suite::RunOptions& options, Cancellation& cancellation);

/// Checks the target, and gives a suite in which all paths of the chosen range are open.
suite::Suite unexplored(const suite::RunOptions& options, const Target& target);

/// What all tests of a run have in common.
suite::Test blankTest(const suite::RunOptions& options);

} // namespace breakpath::analyzer
