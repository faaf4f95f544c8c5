// `breakpath update` as a function.
//
// The new program is explored in full, as a fresh run would explore it. The old suite only makes
// that cheap: its tests and its answers stand in for the solver wherever they fit.
#pragma once

#include "analyzer/exploration.h"
#include "suite/bug_matching.h"

namespace breakpath::analyzer {

struct UpdateOptions {
  std::filesystem::path from;
  /// Write nothing.
  bool onlyChecks = false;
  bool failsOnlyOnNewBugs = false;
};

struct BehaviourChange {
  /// Relative to the old suite.
  std::string test;
  /// If these are the same, it is the output that differs.
  std::string before;
  std::string after;
  bool isKept = false;
};

struct Update {
  suite::Results results;
  suite::BugChanges bugs;
  /// Only a complete search for bugs shows that those that are gone were fixed.
  bool provesAbsence = false;
  std::vector<BehaviourChange> behaviours;
  /// Old tests that there was no time to run, and those whose output was not on record.
  uint64_t testsNotRun = 0;
  uint64_t testsWithoutRecord = 0;
  bool wasUpToDate = false;
};

/// Bugs are not told to `observer` as they are found, since only the end shows which are new. It
/// sets the deadline of `cancellation`. Throws UserError if it cannot start.
Update update(suite::RunOptions& options, const UpdateOptions& how, const Callbacks& callbacks,
              Cancellation& cancellation);

} // namespace breakpath::analyzer
