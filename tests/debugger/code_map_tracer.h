// Runs a program with a trap on every anchor, and holds what happens against the source. It uses
// ptrace directly, because a run has many thousands of stops.
#pragma once

#include "debugger/sources/code_map.h"

#include <map>

namespace breakpath::debugger::testing {

struct Trace {
  /// One line for each thing that went against the contract of anchors or calls.
  std::string faults;
  std::string output;
  /// As from waitpid. Zero if the run was cut short.
  int status = 0;
  bool wasCutShort = false;
  uint64_t stops = 0;
  /// The value of the global `ticks` at the last anchor.
  uint64_t ticks = 0;
};

/// Checks that anchors are reached along the statements' successors, that their room is entered
/// only at its start, and that calls are made by their own statement and reach their callee.
///
/// A statement that names the global `long ticks` must add one to it before it calls anything.
/// The scratch registers are overwritten at anchors, so the output shows if one was live.
Trace traceAnchors(const Sources& sources, const std::filesystem::path& binary,
                   uint64_t mostStops = 100'000);

} // namespace breakpath::debugger::testing
