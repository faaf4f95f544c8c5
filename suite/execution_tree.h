// The execution tree: where paths forked, what was refuted on the way, and how each ended.
//
// A node is the part of a path from one fork up to the next, or up to its end. A worker or a job
// has a tree from the root too, in which what others explore is open. Laid over each other, they
// give the whole.
#pragma once

#include "suite/encoding/lines.h"

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace breakpath::suite {

class Tree {
public:
  static constexpr uint32_t none = ~uint32_t{0};
  /// On one node.
  static constexpr size_t mostNotes = 16;

  enum class Reason : char {
    /// The refuted answer conflicts with the decision this many forks up.
    EarlierFork = 'u',
    /// It conflicts with this condition on the input, in C. With none, it is false for all input.
    OtherCondition = 'c',
    /// The way to the fork that was merged with: so many forks up, then `t` or `f` for each down.
    MergedWith = 'w',
    /// A part of the merge formula, in C.
    Guard = 'g',
    /// What is the same as it was at that fork.
    Pinned = 'p',
    /// The state is that of an earlier turn of the loop.
    Recurrence = 'l',
  };

  /// Something that paths meet.
  struct Step {
    enum Kind : char {
      /// A decision in the source. The text is such as "`row < 1`".
      Condition = 'c',
      /// A fork that is none, such as one in the model of a library function.
      Split = 's',
      /// A check, whose true side has the bug. The text is its kind.
      Bug = 'b',
      Merge = 'm',
      /// Why some inputs were not followed.
      Incompleteness = 'g',
    };
    Kind kind = Condition;
    /// As Coverage numbers them.
    uint32_t file = none;
    uint32_t line = 0;
    uint32_t column = 0;
    std::string text;
    /// Why paths merged here, or why the condition had one answer. It may be unknown, and empty.
    /// Each line starts with a Reason.
    std::string because;
    auto operator<=>(const Step&) const = default;
  };

  /// A reason for incompleteness, or a condition that had only this answer.
  struct Note {
    uint32_t step : 31;
    uint32_t answer : 1;
    bool operator==(const Note&) const = default;
  };

  enum class End : char {
    Open = 'o',
    Fork = 'f',
    Exit = 'x',
    Bug = 'b',
    Merged = 'm',
    /// By an assumption of a harness.
    Excluded = 'a',
    /// No input passes the check above it.
    Impossible = 'i',
    /// It forks, but the suite has no room for what follows.
    Omitted = 'p',
  };

  struct Node {
    End end = End::Open;
    /// Of a fork or a merge.
    uint32_t step = none;
    /// Of a fork. The false side is the node after it.
    uint32_t trueSide = none;
    /// The number that the name of its test spells, or zero.
    uint64_t test = 0;
    std::vector<Note> notes;

    void add(Note note);
  };

  /// The first is the root.
  std::deque<Node> nodes = std::deque<Node>(1);

  const std::vector<Step>& steps() const { return steps_; }
  uint32_t idOf(const Step& step);
  /// Makes the node a fork, unless it is one, and gives its true side.
  uint32_t fork(uint32_t node, uint32_t step);
  bool isEmpty() const { return nodes[0].end == End::Open && nodes[0].notes.empty(); }
  void absorb(Tree part);
  /// Lays the subtree at `source` of another tree over `node`. `move` gives its steps their places.
  void graft(uint32_t node, const Tree& other, uint32_t source,
             const std::function<Step(Step)>& move);
  /// Keeps about so many nodes, those nearest the root, and the way to the leaves of these tests.
  void prune(size_t mostNodes, const std::set<uint64_t>& tests);

  /// Parents before their children, true sides first.
  template <typename Visit>
  void forEachNode(Visit visit, uint32_t root = 0) const {
    for (std::vector<uint32_t> pending{root}; !pending.empty();) {
      const Node& node = nodes[pending.back()];
      pending.pop_back();
      visit(node);
      if (node.end == End::Fork) pending.insert(pending.end(), {node.trueSide + 1, node.trueSide});
    }
  }

  Lines write() const;
  /// The tree must be empty, and outlive it.
  LineReader reader();

private:
  std::vector<Step> steps_;
  std::map<Step, uint32_t> ids_;
};

/// Between "tests/3fa1c2d94b07e618.json" and its number. Zero stands for no test.
uint64_t numberOfTest(std::string_view path);
std::string pathOfTest(uint64_t number);

} // namespace breakpath::suite
