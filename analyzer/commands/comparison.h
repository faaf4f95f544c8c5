// Holds what the old tests do now against what they did. Each has run with every check, which tells
// its bug or its exit status. A native run tells its output too.
#pragma once

#include "analyzer/commands/behaviours.h"

namespace breakpath::analyzer {

struct BehaviourChange {
  /// Relative to the suite.
  std::string test;
  suite::Behaviour before, after;

  /// Such as "exit status 0, now SIGABRT".
  std::string describe() const {
    return before.ending == after.ending ? "other output" : before.ending + ", now " + after.ending;
  }
};

struct Comparison {
  std::vector<BehaviourChange> changes;
  /// Old tests that a limit or a signal kept from running, with every check or natively.
  std::vector<std::string> notRun;
  /// Those whose output could not be compared: it was not on record, or differs from run to run.
  uint64_t withoutRecord = 0;
  uint64_t unrepeatable = 0;
};

class OldTests {
public:
  /// Both must outlive it.
  OldTests(const suite::Suite& old, BehaviourRecorder& recorder) : old_(old), recorder_(recorder) {}

  /// Those whose output is on record, and that have not run yet.
  void runNatively(BehaviourRecorder::Deadline end);
  /// Brings the outcomes and the records of the old tests that `suite` has up to date.
  Comparison compare(suite::Suite& suite) const;

private:
  struct NativeRun : BehaviourRecorder::Observed {
    bool isRepeatable = true;
  };
  /// Gives how the test ends now, and its behaviour if that is to be on record.
  std::pair<suite::Outcome, std::optional<suite::Behaviour>>
  judge(const std::string& name, const suite::Outcome* checked, Comparison& comparison) const;

  const suite::Suite& old_;
  BehaviourRecorder& recorder_;
  std::map<std::string, NativeRun> runs_;
};

} // namespace breakpath::analyzer
