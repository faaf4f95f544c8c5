// `breakpath juliet` as a function: builds and analyzes each case's programs, and scores them.
#pragma once

#include "juliet-tests/builder.h"
#include "juliet-tests/journal.h"
#include "juliet-tests/outcome.h"
#include "suite/options.h"
#include "support/cancellation.h"

#include <filesystem>
#include <functional>
#include <vector>

namespace breakpath::juliet {

struct Options {
  std::filesystem::path out = "juliet-out";
  Compiler compiler = Compiler::Clang;
  unsigned jobs = 1;
  /// Of each analysis, which gets its own target and folder. Outcomes are kept for the same
  /// `flags`.
  suite::RunOptions analysis;
};

struct Progress {
  size_t total = 0;
  /// Known from an earlier run.
  size_t kept = 0;
  /// With those.
  size_t done = 0;
  /// The case that has just ended. Null at the start.
  const Score* latest = nullptr;
};

/// In the order of the cases, less those that an interruption left undone. A case that does not
/// pass leaves its programs and their suites in `OUT/cases/NAME`.
std::vector<Score> scoreCases(const Layout& layout, const Options& options, Journal& journal,
                              const std::function<void(const Progress&)>& progressed,
                              const Cancellation& cancellation);

} // namespace breakpath::juliet
