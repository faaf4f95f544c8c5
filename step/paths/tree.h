// All that a session has seen of the execution tree, by walking and by exploring.
//
// An edge is one answer to a question, or an ending. A path that comes the same way again finds
// the same edges.
#pragma once

#include "interp/semantics/context/execution_context.h"

#include <deque>
#include <functional>

namespace breakpath::step {

using EdgeId = uint32_t;

struct Edge {
  enum Kind : uint8_t {
    Root,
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

  Kind kind = Root;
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

  EdgeId parent = ir::none;
  EdgeId firstChild = ir::none;
  EdgeId nextSibling = ir::none;

  bool isEnding() const { return kind >= Exit; }
};

class Tree {
public:
  static constexpr EdgeId root = 0;

  const Edge& operator[](EdgeId id) const { return edges_[id]; }
  size_t size() const { return edges_.size(); }

  /// Gives the one that is there already, if any.
  EdgeId add(EdgeId parent, Edge edge);
  /// `path` is at a Branch or Switch that has only this answer.
  EdgeId addForced(EdgeId parent, interp::ExecutionContext& context,
                   std::span<const ir::Switch::Case> labels, bool answer);
  /// `falseSide` has just been forked off. Gives the true side's edge, and then its own. `labels`
  /// is there if the source asked.
  std::pair<EdgeId, EdgeId> addFork(EdgeId parent, interp::ExecutionContext& falseSide,
                                    std::optional<std::span<const ir::Switch::Case>> labels);
  void addEnding(EdgeId parent, const interp::Ending& ending);
  void addBug(EdgeId parent, interp::BugKind kind, const ir::Place& place);

  /// Says what an edge stands for, or what its other answer would.
  using Wording = std::function<std::string(const Edge& edge, bool isOther)>;
  /// In about `room` lines, and then one that counts it all.
  std::vector<std::string> draw(EdgeId current, size_t room, const Wording& wording) const;

private:
  std::deque<Edge> edges_{1};
};

} // namespace breakpath::step
