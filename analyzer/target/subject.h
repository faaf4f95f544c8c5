// The program under analysis, ready to be explored.
#pragma once

#include "analyzer/target/target.h"
#include "debugger/process/process.h"
#include "suite/options.h"
#include "suite/results.h"
#include "taint/analysis.h"

#include <memory>
#include <optional>

namespace breakpath::analyzer {

/// The sources and what the static pass made of them.
struct StaticPass {
  StaticPass(const Target& target, const suite::RunOptions& options,
             const Cancellation& cancellation = {});

  /// Adds what the verdict has to say of the build.
  void describeBuild(suite::Results& results) const;
  /// The same for a command that has no verdict.
  void warnOfBuild(const suite::RunOptions& options) const;

  debugger::BuildReport build;
  debugger::Sources sources;
  std::unique_ptr<taint::Analysis> analysis;
};

struct Subject {
  /// Parses the sources and launches the binary. Throws UserError if either fails, and Cancelled.
  Subject(const Target& target, const suite::RunOptions& options, const Cancellation& cancellation);

  std::optional<debugger::Process> process;
  std::unique_ptr<StaticPass> pass;
  std::chrono::nanoseconds staticTime{0};
};

} // namespace breakpath::analyzer
