// Runs tests natively, to record or compare what they do.
#pragma once

#include "analyzer/target/target.h"
#include "debugger/launch/fork_server.h"
#include "suite/files/records.h"
#include "support/cancellation.h"

namespace breakpath::analyzer {

class BehaviourRecorder {
public:
  /// It runs nothing once `budget` is spent or the user has interrupted, nor after the
  /// program could not be started, which `warn` is told.
  BehaviourRecorder(const std::filesystem::path& binary, std::chrono::duration<double> budget,
                    const Cancellation& cancellation, suite::Warn warn);

  struct Observed {
    suite::Behaviour behaviour;
    std::optional<int> exitStatus;
  };
  /// Nothing if there was no time for it.
  std::optional<Observed> observe(const suite::Test& test);
  /// Of all tests that have no record and do not end at a bug, where anything may happen.
  void recordMissing(suite::Suite& suite);

private:
  std::filesystem::path binary_;
  Cancellation::Clock::time_point start_ = Cancellation::Clock::now();
  Cancellation::Clock::time_point end_;
  const Cancellation& cancellation_;
  suite::Warn warn_;
  /// What the batch was started with.
  debugger::LaunchOptions launch_;
  std::optional<debugger::ForkServer> forkServer_;
};

std::string describeExit(int status);

/// If a copy was analyzed, notes what the input of each finding does to the binary that was named.
void runFindingsOnUsersBinary(const Target& target, const Cancellation& cancellation,
                              suite::Suite& suite);

} // namespace breakpath::analyzer
