// The steps that `run`, `update` and `split` have in common.
#pragma once

#include "analyzer/suite/contents.h"
#include "analyzer/target.h"
#include "support/cancellation.h"

#include <functional>

namespace breakpath::analyzer {

class Explorer;

struct Exploration {
  const RunOptions& options;
  const Target& target;
  /// Its tests and answers spare the solver.
  const Suite& earlier;
  Observer& observer;
  const Cancellation& cancellation;
};

/// Sets the deadline, and builds the target if need be.
Target prepare(const RunOptions& options, Cancellation& cancellation);

/// Checks the target, and gives a suite in which all paths of the chosen range are open.
Suite unexplored(const RunOptions& options, const Target& target);

/// What all tests of a run have in common.
Test blankTest(const RunOptions& options);

/// Explores the open subtrees of `suite`, in this process or in workers, and adds what it finds.
void explore(const Exploration& exploration, Suite& suite);

/// Starts the program and lends `use` an explorer of `range`, which writes to `found`.
void withExplorer(const Exploration& exploration, const Range& range, Suite& found,
                  const std::function<void(Explorer&)>& use);

} // namespace breakpath::analyzer
