#include "taint/graphs/cfg.h"

namespace breakpath::taint::flow {
namespace {

using ir::Op;

bool fallsThrough(Op op) {
  return op != Op::Jump && op != Op::Branch && op != Op::Switch && op != Op::IndirectJump &&
         op != Op::Return;
}

/// From node to node, without falling through.
std::vector<Edge> jumpsOf(const ir::Function& function) {
  std::vector<Edge> jumps;
  for (ir::NodeId id{}; id < function.nodes.size(); ++id) {
    const ir::Node& node = function.nodes[id];
    switch (node.op) {
    case Op::Branch: jumps.emplace_back(id, node.otherwise); [[fallthrough]];
    case Op::Jump: jumps.emplace_back(id, node.target); break;
    case Op::Call:
      if (const ir::NodeId landing = function.calls[node.call].landing; landing != none)
        jumps.emplace_back(id, landing);
      break;
    case Op::Switch:
      for (const ir::Switch::Case& label : function.switches[node.table].cases)
        jumps.emplace_back(id, label.target);
      jumps.emplace_back(id, function.switches[node.table].otherwise);
      break;
    case Op::IndirectJump:
      for (const ir::AddressedLabel& label : function.addressedLabels)
        jumps.emplace_back(id, label.node);
      break;
    default: break;
    }
  }
  return jumps;
}

/// The reversed graph, with one more vertex for the exit. An endless loop is given a way out from
/// its last block, as post-dominators need one.
std::vector<Edge> reversedFromExit(const Cfg& cfg, const ir::Function& function) {
  const BlockId exit = cfg.blocks.size();
  std::vector<Edge> edges;
  std::vector<bool> reachesExit(exit);
  std::vector<BlockId> pending;
  const auto leaveFrom = [&](BlockId last) {
    edges.emplace_back(exit, last);
    pending.push_back(last);
    while (!pending.empty()) {
      const BlockId block = pending.back();
      pending.pop_back();
      if (reachesExit[block]) continue;
      reachesExit[block] = true;
      for (const BlockId predecessor : cfg.blocks[block].predecessors) {
        edges.emplace_back(block, predecessor);
        pending.push_back(predecessor);
      }
    }
  };
  for (BlockId block = 0; block < exit; ++block)
    if (function.nodes[cfg.blocks[block].end - 1].op == Op::Return) leaveFrom(block);
  for (BlockId block = exit; block-- > 0;)
    if (!reachesExit[block]) leaveFrom(block);
  return edges;
}

/// A block depends on a decision if it post-dominates one of its sides but not the decision.
std::vector<Edge> controlDependences(const Cfg& cfg, const ir::Function& function) {
  const BlockId exit = cfg.blocks.size();
  if (exit == 1) return {};
  const std::vector<Edge> reversed = reversedFromExit(cfg, function);
  const std::vector<BlockId> postDominators = immediateDominators(exit + 1, reversed, exit);
  std::vector<Edge> controls;
  std::vector<BlockId> lastDecision(exit, none);
  for (const auto& [side, decision] : reversed) {
    if (side == exit) continue;
    for (BlockId block = side; block != postDominators[decision] && lastDecision[block] != decision;
         block = postDominators[block]) {
      lastDecision[block] = decision;
      controls.emplace_back(decision, block);
    }
  }
  return controls;
}

} // namespace

Cfg::Cfg(const ir::Function& function) {
  const std::vector<Edge> jumps = jumpsOf(function);
  const auto nodeCount = ir::NodeId(function.nodes.size());
  std::vector<bool> startsBlock(nodeCount + 1);
  for (const auto& [from, to] : jumps) startsBlock[from + 1] = startsBlock[to] = true;

  blockOf.reserve(nodeCount);
  for (ir::NodeId id{}; id < nodeCount; ++id) {
    const bool continues = id > 0 && fallsThrough(function.nodes[id - 1].op);
    if (startsBlock[id] || !continues) {
      blocks.push_back({.begin = id});
      if (continues) blocks.back().predecessors.push_back(blockOf.back());
    }
    blocks.back().end = id + 1;
    blockOf.push_back(blocks.size() - 1);
  }
  for (const auto& [from, to] : jumps) {
    std::vector<BlockId>& predecessors = blocks[blockOf[to]].predecessors;
    if (predecessors.empty() || predecessors.back() != blockOf[from])
      predecessors.push_back(blockOf[from]);
  }
  controls = controlDependences(*this, function);
}

} // namespace breakpath::taint::flow
