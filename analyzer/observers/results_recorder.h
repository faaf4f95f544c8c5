// Writes the results of an exploration into a suite: each path counted once, its test, and the
// findings.
#pragma once

#include "analyzer/executor/observer.h"
#include "analyzer/observers/callbacks.h"

namespace breakpath::analyzer {

class ResultsRecorder final : public Observer {
public:
  /// `blank` is what all tests of this run have in common. The references must outlive it.
  ResultsRecorder(const interp::Environment& environment, suite::Test blank, suite::Suite& suite,
                  const Callbacks& callbacks)
      : environment_(environment), blank_(std::move(blank)), suite_(suite), callbacks_(callbacks) {}

private:
  void reachedBug(const Path&, BugLeaf& leaf) override;
  void ended(const Path&, const interp::Ending& ending, Leaf& leaf) override;
  void incomplete(const Path*, const interp::Incompleteness& reason, bool isFirst) override;
  void concretized(const Path& path, solver::Expr holds) override;

  void addExit(Leaf& leaf, std::optional<int> status);
  void addMerge(Leaf& leaf);
  debugger::Input inputOf(const Leaf& leaf) const {
    return environment_.inputs.valuesOf(leaf.state.model, leaf.state.input);
  }
  std::optional<debugger::Input> oldInputOf(const Leaf& leaf) const;
  /// False if another path made the same decisions in the source.
  bool isNewPath(const interp::State& state, uint64_t ending);
  void countPath(const interp::State& state, uint64_t ending, suite::SplitPath path);
  void addTest(Leaf& leaf, debugger::Input input, suite::Outcome outcome);

  const interp::Environment& environment_;
  suite::Test blank_;
  suite::Suite& suite_;
  const Callbacks& callbacks_;
  uint64_t mergedValues_ = 0;

  std::unordered_set<uint64_t> splitPaths_;
};

} // namespace breakpath::analyzer
