// Carries a merge formula backward through a piece of a path.
#pragma once

#include "interp/state/sub_object_bounds.h"
#include "interp/state/trace.h"
#include "merge/coverage.h"
#include "merge/summary.h"

#include <optional>
#include <span>

namespace breakpath::merge {

struct Piece {
  std::span<const interp::TraceEvent> events;
  std::span<const interp::Fact> facts;
  /// The path's state after them.
  const interp::State& end;
};

/// The call that this side of a Branch, node `index` of its function, comes to with nothing but
/// constants on the way, as a failing `assert` does. Null if there is none.
const ir::Node* callStraightAfter(const ir::Node* branch, ir::NodeId index, bool side);

/// What must hold before the piece for it to go the same way and for `after` to hold after it.
/// Nothing if that cannot be said.
std::optional<Summary> carryBack(Summary after, const Piece& piece, Coverage coverage,
                                 Vocabulary& vocabulary, const interp::SubObjects& subObjects);

} // namespace breakpath::merge
