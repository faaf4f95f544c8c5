// How much of the tree of paths is left? Each waiting path is taken to have as much below it as
// the explored ones at its depth have. This is Chen's stratified form of Knuth's estimate.
#pragma once

#include <cstdint>
#include <vector>

namespace breakpath::analyzer {

class TreeSize {
public:
  /// A path has forked, and both sides are at this depth.
  void forked(uint32_t depth);
  void ended(uint32_t depth) { ++levelAt(depth).explored; }

  /// The nodes that are left, for each one that was explored. It may be infinite.
  double leftPerExplored() const;

private:
  struct Level {
    uint64_t made = 0;
    uint64_t explored = 0;
  };

  Level& levelAt(uint32_t depth);

  std::vector<Level> levels_{{.made = 1}};
};

} // namespace breakpath::analyzer
