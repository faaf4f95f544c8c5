// The tree as text. The way down goes on at the same indent, so a long path stays narrow.
//
//   |- 9: stdin.length == 0 -> exit 0
//   * 9: stdin.length != 0
//   |- 11: seat < 0 is true -> not explored
//   * 11: seat < 0 is false  <- here
#include "step/paths/tree.h"

#include "support/size.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

namespace breakpath::step {
namespace {

/// Of an edge and all below it.
struct Tally {
  uint32_t lines = 0, exits = 0, bugs = 0, merged = 0, refuted = 0, abandoned = 0, open = 0;

  void operator+=(const Tally& other) {
    for (const auto count : {&Tally::lines, &Tally::exits, &Tally::bugs, &Tally::merged,
                             &Tally::refuted, &Tally::abandoned, &Tally::open})
      this->*count += other.*count;
  }
  std::string text() const {
    std::vector<std::string> parts;
    if (exits) parts.push_back(counted(exits, "exit"));
    if (bugs) parts.push_back(fmt::format("{} at a bug", bugs));
    if (merged) parts.push_back(fmt::format("{} merged", merged));
    if (refuted) parts.push_back(fmt::format("{} refuted", refuted));
    if (abandoned) parts.push_back(fmt::format("{} abandoned", abandoned));
    if (open) parts.push_back(fmt::format("{} not explored", open));
    return fmt::format("{}", fmt::join(parts, ", "));
  }
};

class Drawing {
public:
  Drawing(const Tree& tree, EdgeId current, const Tree::Wording& wording)
      : tree_(tree), current_(current), wording_(wording), tallies_(tree.size()),
        isOnPath_(tree.size()) {
    for (EdgeId id = current; id != ir::none; id = tree[id].parent) isOnPath_[id] = true;
    // Children are younger than their parents.
    for (EdgeId id = tree.size(); id-- > 1;) {
      const Edge& edge = tree[id];
      tallies_[id] += {edge.kind == Edge::Forced ? 2U : 1U,
                       edge.kind == Edge::Exit,
                       edge.kind == Edge::Bug,
                       edge.kind == Edge::Merged,
                       edge.kind == Edge::Forced,
                       edge.kind == Edge::Abandoned,
                       !edge.isEnding() && edge.firstChild == ir::none};
      tallies_[edge.parent] += tallies_[id];
    }
  }

  std::vector<std::string> draw(size_t room) {
    expands_ = tallies_[Tree::root].lines <= room;
    linesLeft_ = room;
    EdgeId start = Tree::root;
    if (!expands_) {
      // What is nearest to where the user is matters most.
      start = current_;
      for (size_t kept = 0; start != Tree::root && kept < room / 4; ++kept)
        start = tree_[start].parent;
    }
    if (start != Tree::root) lines_.emplace_back("* ...");
    drawBelow(start, "");
    lines_.push_back(fmt::format("In all: {}.", tree_.size() > 1 ? tallies_[Tree::root].text()
                                                                 : "no decision yet"));
    return std::move(lines_);
  }

private:
  std::vector<EdgeId> childrenOf(EdgeId id) const {
    std::vector<EdgeId> children;
    for (EdgeId child = tree_[id].firstChild; child != ir::none; child = tree_[child].nextSibling)
      children.push_back(child);
    return children;
  }
  bool endsAtOnce(EdgeId id) const {
    const EdgeId child = tree_[id].firstChild;
    return child == ir::none || (tree_[child].isEnding() && tree_[child].nextSibling == ir::none);
  }

  void add(std::string line) {
    lines_.push_back(std::move(line));
    linesLeft_ -= linesLeft_ > 0;
  }

  /// True if all below it is said too.
  bool drawEdge(EdgeId id, const std::string& indent, const char* mark, bool sumsUp) {
    const Edge& edge = tree_[id];
    std::string line = indent + mark + wording_(edge, false);
    const bool isDone = sumsUp || endsAtOnce(id);
    if (edge.firstChild != ir::none && isDone)
      line +=
          " -> " + (endsAtOnce(id) ? wording_(tree_[edge.firstChild], false) : tallies_[id].text());
    else if (isDone && !edge.isEnding() && id != current_)
      line += " -> not explored";
    if (edge.kind == Edge::Forced)
      add(fmt::format("{}|- {} -> refuted", indent, wording_(edge, true)));
    add(id == current_ ? line + "  <- here" : line);
    return isDone;
  }

  void drawBelow(EdgeId id, const std::string& indent) {
    for (std::vector<EdgeId> children; !(children = childrenOf(id)).empty();) {
      id = std::ranges::max(children, {}, [&](EdgeId each) {
        return std::pair(bool(isOnPath_[each]), tallies_[each].lines);
      });
      for (const EdgeId side : children)
        if (side != id && !drawEdge(side, indent, "|- ", !expands_))
          drawBelow(side, indent + "|  ");
      if (drawEdge(id, indent, isOnPath_[id] ? "* " : "o ",
                   !expands_ && linesLeft_ <= 1 && !isOnPath_[id]))
        return;
    }
  }

  const Tree& tree_;
  EdgeId current_;
  const Tree::Wording& wording_;
  std::vector<Tally> tallies_;
  std::vector<bool> isOnPath_;
  std::vector<std::string> lines_;
  bool expands_ = true;
  size_t linesLeft_ = 0;
};

} // namespace

std::vector<std::string> Tree::draw(EdgeId current, size_t room, const Wording& wording) const {
  return Drawing(*this, current, wording).draw(room);
}

} // namespace breakpath::step
