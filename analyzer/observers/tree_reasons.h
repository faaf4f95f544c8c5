// Why a path merged, or a branch was refuted, in the form of Tree::Step::because.
//
// A reason names other nodes by the way to them, which is the same in the tree of each worker.
#pragma once

#include "merge/merger.h"

#include <deque>

namespace breakpath::analyzer {

class TreeReasons {
public:
  /// A node of the tree. Zero is the root.
  using Node = uint32_t;
  static constexpr uint32_t noCondition = ~uint32_t{0};

  /// It must outlive this.
  explicit TreeReasons(const interp::Environment& environment) : environment_(environment) {}

  /// `condition` is the index of the side's own among the conditions of its path.
  Node addSide(Node fork, bool answer, uint32_t condition);
  /// `trail` is that of a side of the fork.
  void addFork(Node fork, const merge::Trail& trail);

  /// While the path is asked a question with only one answer. Empty if the reason is long, or if
  /// enough time has gone into reasons.
  std::string ofRefutation(Node node, const interp::State& state);
  /// `question` is as SourceIndex gives it.
  std::string ofMerge(Node node, const merge::Explanation& explanation,
                      const std::string& question) const;

private:
  struct Side {
    Node fork = 0;
    uint32_t condition = noCondition;
    bool answer = false;
  };

  const interp::Environment& environment_;
  /// By node. A side comes after its fork.
  std::deque<Side> sides_{Side{}};
  /// By Trail::fork.
  std::deque<Node> forks_;
  size_t work_ = 0;
};

} // namespace breakpath::analyzer
