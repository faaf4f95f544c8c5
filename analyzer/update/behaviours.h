// Runs tests natively, to record or compare what they do.
#pragma once

#include "analyzer/suite/records.h"
#include "debugger/batch.h"
#include "support/cancellation.h"

namespace breakpath::analyzer {

class BehaviourRecorder {
public:
  /// It runs nothing once `budget` is spent or the user has interrupted, nor after the
  /// program could not be started, which `warn` is told.
  BehaviourRecorder(const std::filesystem::path& binary, std::chrono::duration<double> budget,
                    const Cancellation& cancellation, Warn warn);

  struct Observed {
    Behaviour behaviour;
    std::optional<int> exitStatus;
  };
  /// Nothing if there was no time for it.
  std::optional<Observed> observe(const Test& test);
  /// Of all tests that have no record and do not end at a bug, where anything may happen.
  void recordMissing(Suite& suite);

private:
  std::filesystem::path binary_;
  Cancellation::Clock::time_point start_ = Cancellation::Clock::now();
  Cancellation::Clock::time_point end_;
  const Cancellation& cancellation_;
  Warn warn_;
  /// What the batch was started with.
  debugger::LaunchOptions launch_;
  std::optional<debugger::Batch> batch_;
};

std::string describeExit(int status);

} // namespace breakpath::analyzer
