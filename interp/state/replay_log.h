// How to take the process to where a path's interpreter last met it.
#pragma once

#include "debugger/checkpoint.h"
#include "interp/state/cow.h"
#include "interp/state/frame.h"
#include "solver/expr.h"
#include "solver/model.h"

#include <memory>
#include <vector>

namespace breakpath::interp {

/// Things that can happen at one address, in the order in which they do.
enum class Event : uint8_t { Return, FunctionBody, Statement, Call };

/// From the end of the previous segment, run until `anchor` is reached `visits` times. That is the
/// same for every input of the path.
struct Segment {
  mutable std::shared_ptr<const Segment> previous;
  debugger::Anchor anchor;
  uint64_t visits = 0;
  Event event = Event::Statement;
  uint64_t number = 0;

  ~Segment() {
    // A path may have millions, too many to release by recursion.
    while (previous && previous.use_count() == 1) previous = std::move(previous->previous);
  }
};

/// A checkpoint at the end of a segment.
struct ResumePoint {
  struct Patch {
    debugger::Address address;
    solver::Expr bytes;
  };

  std::shared_ptr<const debugger::Checkpoint> checkpoint;
  std::shared_ptr<const Segment> segment;
  /// The input that it was taken with, and what must change for another.
  solver::Model model;
  std::vector<Patch> patches;
  solver::Expr standardInputOffset;
  solver::Expr endOfFileFlag;
};

struct ReplayLog {
  /// The last segment.
  std::shared_ptr<const Segment> segment;
  /// The latest checkpoint; the latest whose patches cover all that depends on input, so that it
  /// serves any input of the path; and the latest from before any input was taken.
  std::shared_ptr<const ResumePoint> latest;
  std::shared_ptr<const ResumePoint> patchable;
  std::shared_ptr<const ResumePoint> pristine;
  /// Of statements and calls, since the last segment.
  Counters visits;
  /// The last that any frame passed.
  ExecutionPoint lastAnchor;
  /// How often the process had called `read` on standard input at the end of the last segment,
  /// and how far it had come there.
  uint64_t readCalls = 0;
  uint64_t standardInputOffset = 0;
  Cow<std::vector<debugger::Reservation>> reservations{std::in_place};
};

} // namespace breakpath::interp
