#pragma once

#include "solver/solver.h"
#include "support/size.h"

#include <string>

namespace breakpath::solver {

/// What a solver may spend on one problem.
struct Limits {
  std::chrono::milliseconds time;
  uint64_t memory;
  const Cancellation& cancellation;
  /// Of the query at hand.
  const Effort& effort;

  static Unknown outOfEffort() { return {"the query needs more effort"}; }
  /// For a solver that had to be stopped.
  Unknown reasonForStop() const {
    if (cancellation.requested()) return {"the solver was cancelled"};
    if (peakMemory() >= memory) return {"the solver ran out of memory (--max-memory)"};
    return {"the solver reached its time limit of " + std::to_string(time.count()) + " ms"};
  }
};

} // namespace breakpath::solver
