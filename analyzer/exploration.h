// The steps that `run`, `update` and `split` have in common.
#pragma once

#include "analyzer/observers/callbacks.h"
#include "analyzer/target/target.h"
#include "suite/files/folder.h"
#include "support/cancellation.h"

namespace breakpath::analyzer {

struct Exploration {
  /// It gains the inputs that the program turns out to take.
  suite::RunOptions& options;
  const Target& target;
  /// Its tests and answers spare the solver.
  const suite::StoredSuite& earlier;
  Callbacks callbacks;
  /// Its grace ends when the old tests have run.
  Cancellation& cancellation;
  /// Whether to stop, because the exploration will start again with more input.
  std::function<bool(const suite::Results&)> startsAgain = [](auto&) { return false; };
  /// Whether this finding ends the run.
  std::function<bool(const suite::Finding&)> endsAt = [](auto&) { return false; };
  bool isRepeated = false;
  /// Tests from before it started again.
  std::vector<debugger::Input> knownInputs;
  /// Of the seeds, a worker runs those whose number leaves this remainder by the number of jobs.
  std::optional<unsigned> worker;

  /// Why it must stop, if a finding says so.
  std::optional<std::string> stopFor(const suite::Results& results) const {
    if (std::ranges::none_of(results.bugs, endsAt)) return std::nullopt;
    return "the run ended at a bug (--stop-at-bug)";
  }
};

/// Sets the limits of time and memory, and builds the target if need be.
Target prepare(const suite::RunOptions& options, Cancellation& cancellation);

/// For an exploration whose start was Cancelled.
std::string whyNotStarted(const Exploration& exploration);

/// Checks the target, and gives a suite in which all paths of the chosen range are open.
suite::Suite unexplored(const suite::RunOptions& options, const Target& target);

/// Has `writer` write the tests of a run that may leave very many as they come.
void writeAhead(Callbacks& callbacks, suite::SuiteWriter& writer, const suite::RunOptions& options);

/// What all tests of a run have in common.
suite::Test blankTest(const suite::RunOptions& options);

} // namespace breakpath::analyzer
