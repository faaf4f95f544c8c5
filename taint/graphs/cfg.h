// A function's nodes as basic blocks, and which decisions say whether each block runs.
#pragma once

#include "taint/graphs/graph.h"

namespace breakpath::taint::flow {

using BlockId = uint32_t;

struct Cfg {
  struct Block {
    /// Its nodes, the end excluded.
    ir::NodeId begin{};
    ir::NodeId end{};
    std::vector<BlockId> predecessors;
  };

  /// In the order of the nodes, so block 0 is the entry.
  std::vector<Block> blocks;
  /// By node.
  std::vector<BlockId> blockOf;
  /// From a block that ends in a decision to each block that is directly control dependent on it.
  std::vector<Edge> controls;

  /// `function` must have source.
  explicit Cfg(const ir::Function& function);
};

} // namespace breakpath::taint::flow
