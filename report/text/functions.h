// Coverage by function.
#pragma once

#include "suite/coverage.h"

namespace breakpath::report {

struct FunctionCoverage {
  /// In the order in which they deserve a look.
  enum State : uint8_t {
    NeverReached,
    Reached,
    /// It may have run natively.
    Unseen,
    /// No call leads to it from the entry point.
    Uncalled,
  };

  suite::Coverage::FunctionPlace place;
  State state = NeverReached;
  suite::Reach reach;
};

/// By state, and then by place.
std::vector<FunctionCoverage> coverageByFunction(const suite::Coverage& coverage);
/// A table of them. Empty if there are none.
std::string formatCoverageByFunction(const suite::Coverage& coverage);

} // namespace breakpath::report
