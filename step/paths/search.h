// What other inputs could do from where the user is. These work on copies of the state.
#pragma once

#include "step/paths/tree.h"
#include "step/target/debug_target.h"

namespace breakpath::step {

struct Hazard {
  suite::Finding bug;
  /// The current input has it.
  bool isCurrent = false;
};

struct Outlook {
  /// Confirmed in the process.
  std::vector<Hazard> hazards;
  /// The solver or the time gave out.
  bool isUnsure = false;
};

/// The bugs on the line that starts with `statement`, where the state is. It looks only so far into
/// loops and calls.
Outlook lookAtLine(DebugTarget& debuggee, const interp::State& state, ir::StatementId statement);

struct Exploration {
  /// An input for the first bug.
  std::optional<solver::Model> failing;
  uint64_t paths = 0;
  uint64_t merged = 0;
  /// Why there may be a bug although none was found.
  std::vector<interp::Incompleteness> incompleteBecause;
};

/// Explores as `breakpath run` does, and adds to the tree below `node`. `progressed` is called now
/// and then.
Exploration exploreFrom(DebugTarget& debuggee, const interp::State& state, SeenTree& tree,
                        uint32_t node, double seconds,
                        const std::function<void(const Exploration&)>& progressed);

} // namespace breakpath::step
