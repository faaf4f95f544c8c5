#include "analyzer/hybrid/tree_size.h"

#include <algorithm>

namespace breakpath::analyzer {

TreeSize::Level& TreeSize::levelAt(uint32_t depth) {
  if (depth >= levels_.size()) levels_.resize(depth + 1);
  return levels_[depth];
}

void TreeSize::forked(uint32_t depth) {
  ended(depth - 1);
  levelAt(depth).made += 2;
}

double TreeSize::leftPerExplored() const {
  // How many nodes of the whole tree each explored one at this depth stands for.
  double weight = 1;
  double all = 0, explored = 0;
  for (const Level& level : levels_) {
    const auto sample = static_cast<double>(std::max<uint64_t>(level.explored, 1));
    weight *= std::max(1.0, static_cast<double>(level.made) / sample);
    all += weight * sample;
    explored += static_cast<double>(level.explored);
  }
  return all / explored - 1;
}

} // namespace breakpath::analyzer
