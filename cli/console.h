// What the commands that explore print as they go, and at the end.
#pragma once

#include "analyzer/options.h"
#include "analyzer/results.h"
#include "support/cancellation.h"

namespace breakpath::cli {

/// The first signal ends the run in good order, and a second ends it at once.
Cancellation& cancellationBySignals();

/// Has all parts of the analysis print their warnings.
void printWarningsOf(analyzer::RunOptions& options);

class Console final : public analyzer::Observer {
public:
  explicit Console(const analyzer::RunOptions& options) : options_(options) {}

  void found(const analyzer::Bug& bug) override;
  void progressed(const analyzer::Results& results, size_t pathsWaiting) override;
  void clearProgress();
  /// Unless the suite `isWritten`, it is not mentioned.
  void printVerdict(const analyzer::Results& results, bool isWritten = true);

private:
  double seconds() const;

  const analyzer::RunOptions& options_;
  Cancellation::Clock::time_point start_ = Cancellation::Clock::now();
  bool showsProgress_ = false;
};

/// Quoted for a shell.
std::string replayCommandFor(const analyzer::Bug& bug, const analyzer::RunOptions& options);

} // namespace breakpath::cli
