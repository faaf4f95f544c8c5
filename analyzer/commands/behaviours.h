// Runs tests natively, to record or compare what they do.
#pragma once

#include "analyzer/target/target.h"
#include "debugger/launch/fork_server.h"
#include "suite/files/records.h"
#include "support/cancellation.h"
#include "support/stopwatch.h"

namespace breakpath::analyzer {

class BehaviourRecorder {
public:
  using Deadline = Cancellation::Clock::time_point;

  /// It runs nothing once the user has interrupted, nor after the program could not be started,
  /// which `warn` is told. What the program prints counts without its `sourceRoot`.
  BehaviourRecorder(const std::filesystem::path& binary, std::filesystem::path sourceRoot,
                    const Cancellation& cancellation, suite::Warn warn);

  struct Observed {
    suite::Behaviour behaviour;
    std::optional<int> exitStatus;
    /// With its paths and addresses, as a suite without excerpts of output has it.
    std::string exactHash;

    bool isAs(const suite::Behaviour& recorded) const;
  };
  /// Nothing if there was no time for it.
  std::optional<Observed> observe(const suite::Test& test, Deadline end);
  /// Whether a new start of the program does the same. Where addresses are random, it may not.
  bool isRepeatable(const suite::Test& test, const Observed& observed, Deadline end);
  /// Of the tests that have no record, up to the limit on those. It leaves out those that end at a
  /// bug, after which anything may happen.
  void recordMissing(suite::Suite& suite, const suite::RunOptions& options, Deadline end);

  double secondsSpent() const { return inSeconds(time_); }

private:
  std::optional<std::string> excerptOf(const std::string& output) const;

  std::filesystem::path binary_;
  std::filesystem::path sourceRoot_;
  const Cancellation& cancellation_;
  suite::Warn warn_;
  std::vector<std::string> inheritedValues_;
  /// What the fork server was started with.
  debugger::LaunchOptions launch_;
  std::optional<debugger::ForkServer> forkServer_;
  bool hasFailed_ = false;
  std::chrono::nanoseconds time_{0};
};

/// So many bytes of a test's output are kept, to show how it has changed.
inline constexpr size_t excerptSize = 400;

std::string describeExit(int status);

/// Until when the tests of an exploration that began at `start` may be recorded.
BehaviourRecorder::Deadline endOfRecording(Cancellation::Clock::time_point start,
                                           const suite::Results& results,
                                           const Cancellation& cancellation);

/// If a copy was analyzed, notes what the input of each finding does to the binary that was named.
void runFindingsOnUsersBinary(const Target& target, const Cancellation& cancellation,
                              suite::Suite& suite);

} // namespace breakpath::analyzer
