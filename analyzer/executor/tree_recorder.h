// Watches an exploration, and writes its survey into the suite.
//
// A worker sends its suite off again and again, and goes on with an empty one. So each open path
// keeps its own way back to the root, as a chain of stretches, from which its place in the tree is
// made anew when that is needed. Paths share the chain, and a finding's path is read from it.
#pragma once

#include "analyzer/executor/coverage_meter.h"
#include "interp/interpreter.h"
#include "suite/suite.h"

#include <memory>
#include <tuple>

namespace breakpath::analyzer {

/// A step of the tree, as the running exploration knows it.
struct Landmark {
  suite::Tree::Step step;
  ir::Place place;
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

  ~TreeNode() {
    // A path may have too many to release by recursion.
    while (before && before.use_count() == 1) before = std::move(before->before);
  }
};

class TreeRecorder {
public:
  /// Both must outlive it.
  TreeRecorder(const interp::Engine& engine, suite::Suite& suite);

  // As those of interp::Listener.
  void asks(TreeNode& treeNode, const interp::State& state, SourceIndex::Labels labels,
            std::optional<bool> onlyAnswer);
  void nondetCalls(TreeNode& treeNode, const std::string& function);
  void concretized(const interp::State& state, solver::Expr holds);
  void incomplete(TreeNode& treeNode, const interp::Incompleteness& reason);
  /// Moves `treeNode` on to the true side, and gives the false one.
  std::shared_ptr<TreeNode> fork(std::shared_ptr<TreeNode>& treeNode, const interp::State& state);

  /// `test` may be empty. A stretch with a bug moves on to the inputs that pass.
  void endAtBug(std::shared_ptr<TreeNode>& treeNode, interp::BugKind kind, const ir::Place& place,
                const std::string& test);
  void end(TreeNode& treeNode, const interp::State& state, interp::Ending::Reason reason,
           const std::string& test);

  /// The decisions on input and the calls that lead to where the path is.
  std::vector<suite::Bug::Step> pathTo(const TreeNode& treeNode, const interp::State& state) const;

  /// Brings the suite's survey up to date. The suite may then be replaced by an empty one.
  void flush();

private:
  Landmark& landmarkFor(suite::Tree::Step::Kind kind, const ir::Place& place, std::string text);
  /// Of the node that the path is at.
  Landmark& landmarkAt(const interp::State& state, suite::Tree::Step::Kind kind,
                       SourceIndex::Labels labels = {});
  std::shared_ptr<TreeNode> forkAt(std::shared_ptr<TreeNode>& treeNode, Landmark& landmark,
                                   uint64_t serial);
  uint32_t idOf(Landmark& landmark);
  /// Makes it if need be, and copies the notes to it.
  uint32_t nodeOf(TreeNode& treeNode);
  void endLeaf(TreeNode& treeNode, suite::Tree::End end, uint32_t step, const std::string& test);
  void recordOrder(const TreeNode& treeNode, const std::string& test);

  const ir::Program& program_;
  suite::Suite& suite_;
  SourceIndex sources_;
  CoverageMeter meter_;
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
