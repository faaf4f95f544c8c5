// What the exploration and its helpers tell bugs and places apart by.
#pragma once

#include "interp/state/finding.h"
#include "interp/state/state.h"

#include <compare>

namespace breakpath::analyzer {

/// A bug is reported once for each kind and line.
struct BugKey {
  BugKey(interp::BugKind kind, const ir::Place& place)
      : kind(kind), file(place.file), line(place.caret.line) {}

  interp::BugKind kind;
  ir::FileId file;
  uint32_t line;

  auto operator<=>(const BugKey&) const = default;
};

/// The frame's function and node. The route of a stored Subtree is a hash of these.
inline uint64_t keyOfNode(const interp::Frame& frame) {
  return uint64_t{frame.routine->id} << 32 | frame.pc;
}

} // namespace breakpath::analyzer
