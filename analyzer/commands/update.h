// `breakpath update` as a function.
//
// The old tests run first: natively for their output, and then with every check. After that the new
// program is explored as in a fresh run, but for the subtrees that no edit can affect. The old
// tests and answers stand in for the solver wherever they fit.
#pragma once

#include "analyzer/commands/comparison.h"
#include "analyzer/exploration.h"
#include "suite/bug_matching.h"

namespace breakpath::analyzer {

struct UpdateOptions {
  std::filesystem::path from;
  /// Write nothing.
  bool onlyChecks = false;
  bool failsOnlyOnNewBugs = false;
};

/// So many changes of behaviour are shown in full, and their tests stay in the suite.
inline constexpr size_t mostChangesShown = 10;

struct Update {
  suite::Results results;
  /// Its `gone` has those that were not found again, and are not known to be fixed.
  suite::BugChanges bugs;
  std::vector<suite::Finding> fixed;
  /// Only a complete search shows that a bug is fixed for all input, and not only for its test.
  bool provesAbsence = false;
  Comparison behaviours;
  bool wasUpToDate = false;
  bool isWritten = false;
};

/// Bugs are not told to `callbacks` as they are found, since only the end shows which are new. It
/// sets the limits of `cancellation`. Throws UserError if it cannot start.
Update update(suite::RunOptions& options, const UpdateOptions& how, const Callbacks& callbacks,
              Cancellation& cancellation);

} // namespace breakpath::analyzer
