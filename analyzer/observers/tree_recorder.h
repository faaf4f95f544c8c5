// Watches an exploration, and writes its execution tree and coverage into the suite.
//
// A worker sends its suite off again and again, and goes on with an empty one. So each open path
// keeps its own way back to the root, as a chain of nodes, from which its place in the tree is
// made anew when that is needed. Paths share the chain, and a finding's path is read from it.
#pragma once

#include "analyzer/executor/observer.h"
#include "analyzer/observers/coverage_meter.h"
#include "analyzer/observers/tree_reasons.h"
#include "suite/suite.h"

#include <memory>
#include <tuple>

namespace breakpath::analyzer {

/// A step of the tree, as the running exploration knows it.
struct Landmark {
  suite::Tree::Step step;
  ir::Location location;
  /// In the tree of this edition.
  uint32_t id = 0;
  uint64_t edition = 0;
};

/// What a path has done since its last fork.
struct TreeNode {
  struct Event {
    Landmark* landmark = nullptr;
    bool answer = false;
    /// State::nextSerial, which tells the calls that came before it.
    uint64_t serial = 0;
    /// The same landmark with the reason for that answer, if there is one.
    Landmark* explained = nullptr;
  };

  std::shared_ptr<TreeNode> before;
  /// The fork that it starts at.
  Event fork;
  std::vector<Event> notes;
  /// Input functions, and how often each was called in a row.
  std::vector<std::pair<const std::string*, uint64_t>> nondetCalls;
  /// In the tree of this edition.
  uint32_t node = 0;
  uint64_t edition = 0;
  TreeReasons::Node forReasons = 0;

  ~TreeNode() {
    // A path may have too many to release by recursion.
    while (before && before.use_count() == 1) before = std::move(before->before);
  }
};

/// It names tests, so it comes after the observer that writes them.
class TreeRecorder final : public Observer {
public:
  /// Both must outlive it.
  TreeRecorder(const interp::Environment& environment, suite::Suite& suite);

  void flushCoverage() { suite_.reportData.coverage.absorb(meter_.take()); }
  /// The suite may then be replaced by an empty one.
  void flush();
  /// Where a path is in the suite's tree.
  uint32_t nodeOf(const Path& path) { return nodeOf(*tips_.at(path.id)); }

private:
  void started(const Path& path) override { tips_[path.id] = std::make_shared<TreeNode>(); }
  void forked(const Path& path, const Path& other) override;
  void describe(const Path& path, BugLeaf& leaf) override;
  void reachedBug(const Path& path, BugLeaf& leaf) override;
  void ended(const Path& path, const interp::Ending& ending, Leaf& leaf) override;
  void removed(const Path& path) override { tips_.erase(path.id); }
  void incomplete(const Path* path, const interp::Incompleteness& reason, bool) override;
  void asks(const Path& path, SourceIndex::Labels labels, std::optional<bool> onlyAnswer) override;
  void nondetCall(const Path& path, const std::string& function) override;

  Landmark& landmarkFor(suite::Tree::Step::Kind kind, const ir::Location& location,
                        std::string text);
  /// Of the node that the path is at.
  Landmark& landmarkAt(const interp::State& state, suite::Tree::Step::Kind kind,
                       SourceIndex::Labels labels = {});
  std::shared_ptr<TreeNode> forkAt(std::shared_ptr<TreeNode>& tip, Landmark& landmark,
                                   uint64_t serial, uint32_t condition = TreeReasons::noCondition);
  Landmark& withReason(Landmark& landmark, std::string because);
  Landmark& mergeOf(const Path& path);
  uint32_t idOf(Landmark& landmark);
  /// Makes it if need be, and copies the notes to it.
  uint32_t nodeOf(TreeNode& tip);
  void endLeaf(TreeNode& tip, suite::Tree::End end, const std::string& test,
               uint32_t step = suite::Tree::none);
  void recordOrder(const TreeNode& tip, const std::string& test);

  const ir::Program& program_;
  suite::Suite& suite_;
  SourceIndex sources_;
  CoverageMeter meter_;
  TreeReasons reasons_;
  size_t reasonCount_ = 0;
  /// The last node of each path.
  std::unordered_map<uint64_t, std::shared_ptr<TreeNode>> tips_;
  uint64_t edition_ = 1;
  std::map<suite::Tree::Step, Landmark> landmarks_;
  /// By the innermost node, the innermost of the user's own, the labels and the kind.
  std::map<std::tuple<const ir::Node*, const ir::Node*, const void*, char>, Landmark*> shortcuts_;
  std::set<std::string> inputFunctions_;
  /// The condition at which the path is about to fork.
  Landmark* asked_ = nullptr;
  /// The last question had no answer, so nothing was refuted.
  bool solverGaveUp_ = false;
};

} // namespace breakpath::analyzer
