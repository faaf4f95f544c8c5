// The steps that `run`, `update` and `split` have in common.
#pragma once

#include "analyzer/executor/progress_observer.h"
#include "analyzer/target/target.h"
#include "suite/suite.h"
#include "support/cancellation.h"

#include <functional>

namespace breakpath::analyzer {

class Executor;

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

/// Explores the open subtrees of `suite`, in this process or in workers, and adds what it finds.
void explore(const Exploration& exploration, suite::Suite& suite);

/// Starts the program and lends `use` an executor of `range`, which writes to `found`.
void withExecutor(const Exploration& exploration, const suite::Range& range, suite::Suite& found,
                  const std::function<void(Executor&)>& use);

} // namespace breakpath::analyzer
