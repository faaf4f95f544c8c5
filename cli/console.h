// What the commands that explore print as they go, and at the end.
#pragma once

#include "analyzer/options.h"
#include "analyzer/results.h"
#include "support/cancellation.h"

#include <cstdio>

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
/// Such as "0..64 bytes of standard input".
std::string describeSizes(const interp::InputOptions& input);
/// Whether there are bugs and whether it is complete, and if not, why and how far it got. It has
/// colours if they suit `stream`.
std::string formatVerdict(const analyzer::Results& results, const analyzer::RunOptions& options,
                          std::FILE* stream);
/// Such as "Reached 12 of 20 branches (60%) and 30 of 41 lines."
std::string formatReach(const analyzer::Reach& reach);

/// Indented, and only the first few.
void printList(const std::vector<std::string>& lines);
void printShortfalls(const std::vector<analyzer::Shortfall>& shortfalls);

int exitStatusOf(const analyzer::Results& results);

} // namespace breakpath::cli
