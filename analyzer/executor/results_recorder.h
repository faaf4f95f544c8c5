// Keeps the books of an exploration: each path counted once, each bug and gap told once.
#pragma once

#include "analyzer/executor/progress_observer.h"
#include "interp/interpreter.h"
#include "suite/results.h"
#include "suite/suite.h"

#include <map>
#include <set>
#include <tuple>
#include <unordered_set>

namespace breakpath::analyzer {

class ResultsRecorder {
public:
  /// `blank` is what all tests of this run have in common.
  ResultsRecorder(const ir::Program& program, suite::Test blank, suite::Suite& suite,
                  ProgressObserver& observer)
      : program_(program), blank_(std::move(blank)), suite_(suite), observer_(observer) {}

  /// A bug that the process keeps failing to show is given up after a few tries.
  bool wantsFinding(interp::BugKind kind, const ir::Place& place);
  bool isConfirmed(interp::BugKind kind, const ir::Place& place) const {
    return confirmed_.contains({kind, place.file, place.caret.line});
  }

  // These give the path's test, or an empty name if it got none.
  std::string addExit(const interp::State& state, debugger::Input input, std::optional<int> status);
  /// A path that lies outside the range is not counted, though its finding is kept. `path` is the
  /// way to the finding.
  std::string addBug(const interp::State& state, debugger::Input input, interp::BugKind kind,
                     const ir::Place& place, std::optional<interp::Finding> finding, bool isInRange,
                     std::vector<suite::Bug::Step> path = {});
  /// With its input if it deserves a test.
  std::string addMerge(const interp::State& state, std::optional<debugger::Input> input);

  void addIncompleteness(const interp::Incompleteness& reason);
  void addUnchecked(ir::StatementId statement);

  suite::Suite& suite() { return suite_; }
  suite::Results& results() { return suite_.results; }
  const suite::Test& blank() const { return blank_; }

private:
  using BugKey = std::tuple<interp::BugKind, ir::FileId, uint32_t>;

  /// False if another path made the same decisions in the source.
  bool isNewPath(const interp::State& state, uint64_t ending);
  void countPath(const interp::State& state, uint64_t ending, suite::SplitPath path);
  std::string addTest(debugger::Input input, suite::Outcome outcome);

  const ir::Program& program_;
  suite::Test blank_;
  suite::Suite& suite_;
  ProgressObserver& observer_;
  std::map<BugKey, unsigned> attempts_;
  std::set<BugKey> confirmed_;
  std::set<std::tuple<interp::Incompleteness::Kind, std::string, ir::FileId, uint32_t>>
      knownReasons_;
  std::set<std::pair<ir::FileId, uint32_t>> uncheckedLines_;
  std::unordered_set<uint64_t> splitPaths_;
};

} // namespace breakpath::analyzer
