#pragma once

// Proves that the remainder of a path holds nothing new, whatever input is left.
//
//   while (scanf("%d", &value) == 1)           Once both sides of each decision have been taken, no
//     if (value > largest) largest = value;    further turn can fail a check or take a new branch.
//
// It is an abstract interpretation from the path's state to the end of the program. It fails if it
// reaches a statement or a branch that no path has, a check that it cannot prove and that has not
// been seen to fail, a loop that it cannot show to end, or anything that it does not know. All that
// it takes from the state is told to the trace, so a path that ends by it gives a merge formula.
#include "interp/semantics/context/execution_context.h"

namespace breakpath::merge::remainder {

/// Whether that bug has been found at that node.
using IsFound = std::function<bool(const ir::Node&, interp::BugKind)>;

struct Outcome {
  enum Kind : uint8_t {
    Proved,
    /// It would be, if every branch that it reaches had been taken.
    NeedsCoverage,
    /// It would be, but for the inputs with which the counter at `place` overflows.
    CounterOverflows,
    Failed,
  };
  Kind kind = Failed;
  uint64_t steps = 0;
  ir::Place place;
  /// Whether the remainder has a site that input may reach. If not, it is a single path.
  bool meetsInput = false;
  /// Whether one state stood for several paths. If not, the proof went through them one by one.
  bool generalizes = false;
};

/// The innermost frame is at the head of a loop.
Outcome prove(interp::ExecutionContext& path, const IsFound& isFound);

} // namespace breakpath::merge::remainder
