// What a session has seen of the execution tree, by walking and by exploring. A path that comes the
// same way again finds the same nodes. Its steps keep their formulas, so they are not the suite's.
#pragma once

#include "interp/semantics/context/execution_context.h"
#include "suite/execution_tree.h"

namespace breakpath::step {

/// One answer to a question, or an ending.
struct Edge {
  enum Kind : uint8_t {
    /// The other answer has inputs too, and is a sibling.
    Side,
    /// The other answer is refuted.
    Forced,
    Assumed,
    Exit,
    Bug,
    Merged,
    /// It was not followed further.
    Abandoned,
  };

  Kind kind = Side;
  /// What holds for the inputs that go this way.
  solver::Expr condition;
  /// In the user's own source.
  ir::Place place;
  /// Of a question that a Branch or Switch of the user's asked. Libraries ask others.
  std::optional<bool> answer;
  std::span<const ir::Switch::Case> labels;
  ir::Type labelType;
  /// What was assumed, or how the path ended.
  std::string text;

  bool isEnding() const { return kind >= Exit; }
  /// The path also goes on from the same place without it.
  bool isAside() const { return kind == Assumed || kind == Bug; }
};

/// The path is at a Branch or Switch that has only this answer.
Edge forcedEdge(const interp::Environment& environment, const interp::State& state,
                interp::Controller::Labels labels, bool answer);
/// The true side and then the false one, which has just been forked off. `labels` is there if the
/// source asked.
std::array<Edge, 2> edgesOfFork(const interp::Environment& environment,
                                const interp::State& falseSide,
                                std::optional<interp::Controller::Labels> labels);

class SeenTree {
public:
  struct Child {
    const Edge* edge = nullptr;
    /// None after an ending.
    uint32_t node = suite::Tree::none;
  };

  size_t size() const { return tree_.nodes.size(); }
  std::vector<Child> childrenOf(uint32_t node) const;

  /// Gives the node that the first edge leads to. The second's is the next.
  uint32_t add(uint32_t node, std::span<const Edge> sides);
  uint32_t add(uint32_t node, const Edge& edge) { return add(node, std::span(&edge, 1)); }
  void addEnding(uint32_t node, const interp::Ending& ending);
  void addBug(uint32_t node, interp::BugKind kind, const ir::Place& place);

  /// Says what an edge stands for, or what its other answer would.
  using Wording = std::function<std::string(const Edge& edge, bool isOther)>;
  /// In about `room` lines, and then one that counts it all. `path` is the nodes from the root to
  /// where the user is.
  std::vector<std::string> draw(const std::vector<uint32_t>& path, size_t room,
                                const Wording& wording) const;

private:
  /// The first from `node` on that is no fork for an aside, or that has `edge`.
  uint32_t skipAsides(uint32_t node, const Edge& edge) const;

  suite::Tree tree_;
  /// By the step of a node.
  std::deque<Edge> edges_;
};

} // namespace breakpath::step
