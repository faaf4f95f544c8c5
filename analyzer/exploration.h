// The steps that `run`, `update` and `split` have in common.
#pragma once

#include "analyzer/target/target.h"
#include "suite/suite.h"
#include "support/cancellation.h"

namespace breakpath::analyzer {

/// Who is told of a run as it goes.
struct Callbacks {
  std::function<void(const suite::Finding&)> found = [](auto&) {};
  /// The finished exploration has another test for a bug that was told.
  std::function<void(const suite::Finding&)> changedTest = [](auto&) {};
  std::function<void(const suite::Results&, size_t pathsWaiting)> progressed = [](auto&, size_t) {};
};

struct Exploration {
  /// It gains the inputs that the program turns out to take.
  suite::RunOptions& options;
  const Target& target;
  /// Its tests and answers spare the solver.
  const suite::Suite& earlier;
  Callbacks callbacks;
  const Cancellation& cancellation;
  /// Whether to stop, because the exploration will start again with more input.
  std::function<bool(const suite::Results&)> startsAgain = [](auto&) { return false; };
  /// Whether this finding ends the run.
  std::function<bool(const suite::Finding&)> endsAt = [](auto&) { return false; };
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

/// Sets the deadline, and builds the target if need be.
Target prepare(const suite::RunOptions& options, Cancellation& cancellation);

/// Checks the target, and gives a suite in which all paths of the chosen range are open.
suite::Suite unexplored(const suite::RunOptions& options, const Target& target);

/// What all tests of a run have in common.
suite::Test blankTest(const suite::RunOptions& options);

} // namespace breakpath::analyzer
