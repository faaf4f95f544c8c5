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
  Drawing(const SeenTree& tree, const std::vector<uint32_t>& path, const SeenTree::Wording& wording)
      : tree_(tree), path_(path), onPath_(path.begin(), path.end()), wording_(wording),
        below_(tree.size()) {
    std::vector<uint32_t> order{0};
    for (size_t next = 0; next < order.size(); ++next)
      for (const Child& child : tree.childrenOf(order[next]))
        if (!child.edge->isEnding()) order.push_back(child.node);
    for (const uint32_t node : order | std::views::reverse)
      for (const Child& child : tree.childrenOf(node)) below_[node] += tallyOf(child);
  }

  std::vector<std::string> draw(size_t room) {
    expands_ = below_[0].lines <= room;
    linesLeft_ = room;
    // What is nearest to where the user is matters most.
    const uint32_t start = expands_ || path_.size() <= room / 4 ? 0 : path_.rbegin()[room / 4];
    if (start != 0) lines_.emplace_back("* ...");
    drawBelow(start, "");
    lines_.push_back(
        fmt::format("In all: {}.", below_[0].lines ? below_[0].text() : "no decision yet"));
    return std::move(lines_);
  }

private:
  using Child = SeenTree::Child;

  Tally tallyOf(const Child& child) const {
    const Edge::Kind kind = child.edge->kind;
    Tally tally = child.edge->isEnding() ? Tally{} : below_[child.node];
    tally += {kind == Edge::Forced ? 2U : 1U,
              kind == Edge::Exit,
              kind == Edge::Bug,
              kind == Edge::Merged,
              kind == Edge::Forced,
              kind == Edge::Abandoned,
              !child.edge->isEnding() && tally.lines == 0};
    return tally;
  }

  void add(std::string line) {
    lines_.push_back(std::move(line));
    linesLeft_ -= linesLeft_ > 0;
  }

  /// True if all below it is said too.
  bool drawEdge(const Child& child, const std::string& indent, const char* mark, bool sumsUp) {
    const Edge& edge = *child.edge;
    const std::vector<Child> next =
        edge.isEnding() ? std::vector<Child>() : tree_.childrenOf(child.node);
    const bool endsAtOnce = next.empty() || (next.size() == 1 && next[0].edge->isEnding());
    const bool isHere = child.node == path_.back();
    std::string line = indent + mark + wording_(edge, false);
    if (!next.empty() && (sumsUp || endsAtOnce))
      line += " -> " + (endsAtOnce ? wording_(*next[0].edge, false) : tallyOf(child).text());
    else if (next.empty() && !edge.isEnding() && !isHere)
      line += " -> not explored";
    if (edge.kind == Edge::Forced)
      add(fmt::format("{}|- {} -> refuted", indent, wording_(edge, true)));
    add(isHere ? line + "  <- here" : line);
    return sumsUp || endsAtOnce;
  }

  void drawBelow(uint32_t node, const std::string& indent) {
    for (std::vector<Child> children; !(children = tree_.childrenOf(node)).empty();) {
      const Child down = std::ranges::max(children, {}, [&](const Child& each) {
        return std::pair(onPath_.contains(each.node), tallyOf(each).lines);
      });
      for (const Child& side : children)
        if (side.edge != down.edge && !drawEdge(side, indent, "|- ", !expands_))
          drawBelow(side.node, indent + "|  ");
      const bool isOnPath = onPath_.contains(node = down.node);
      if (drawEdge(down, indent, isOnPath ? "* " : "o ", !expands_ && linesLeft_ <= 1 && !isOnPath))
        return;
    }
  }

  const SeenTree& tree_;
  const std::vector<uint32_t>& path_;
  std::set<uint32_t> onPath_;
  const SeenTree::Wording& wording_;
  /// By node.
  std::vector<Tally> below_;
  std::vector<std::string> lines_;
  bool expands_ = true;
  size_t linesLeft_ = 0;
};

} // namespace

std::vector<std::string> SeenTree::draw(const std::vector<uint32_t>& path, size_t room,
                                        const Wording& wording) const {
  return Drawing(*this, path, wording).draw(room);
}

} // namespace breakpath::step
