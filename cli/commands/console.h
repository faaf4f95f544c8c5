// What the commands that explore print as they go, and at the end.
#pragma once

#include "analyzer/exploration.h"

namespace breakpath::cli {

/// The first signal ends the run in good order, and its later repeat ends it at once.
Cancellation& cancellationBySignals();

/// Has all parts of the analysis print their warnings.
void printWarningsOf(suite::RunOptions& options);

class Console {
public:
  explicit Console(const suite::RunOptions& options) : options_(options) {}

  analyzer::Callbacks callbacks();
  void found(const suite::Finding& bug);
  void changedTest(const suite::Finding& bug);
  void clearProgress();
  /// Unless the suite `isWritten`, it is not mentioned.
  void printVerdict(const suite::Results& results, bool isWritten = true);

private:
  void progressed(const suite::Results& results, size_t pathsWaiting);
  double seconds() const;

  const suite::RunOptions& options_;
  Cancellation::Clock::time_point start_ = Cancellation::Clock::now();
  bool showsProgress_ = false;
  uint64_t branchesReached_ = 0;
  double lastNewBranch_ = 0;
};

} // namespace breakpath::cli
