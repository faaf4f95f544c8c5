#include "taint/graphs/definitions.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace breakpath::taint::flow {

using ir::Op;

bool returnsTwice(const ir::Function& function) {
  static constexpr std::array<std::string_view, 7> names = {
      "setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "__builtin_setjmp", "getcontext", "vfork"};
  return std::ranges::find(names, function.linkName) != names.end();
}

namespace {

/// For each block, the first in the function's order that control can get to from it.
std::vector<BlockId> earliestReachable(const Cfg& cfg) {
  std::vector<BlockId> earliest(cfg.blocks.size(), none);
  std::vector<BlockId> pending;
  for (BlockId goal = 0; goal < cfg.blocks.size(); ++goal) {
    for (pending = {goal}; !pending.empty();) {
      const BlockId block = pending.back();
      pending.pop_back();
      if (earliest[block] != none) continue;
      earliest[block] = goal;
      const std::vector<BlockId>& predecessors = cfg.blocks[block].predecessors;
      pending.insert(pending.end(), predecessors.begin(), predecessors.end());
    }
  }
  return earliest;
}

} // namespace

/// Walks back from each access of one local, and puts a merge where ways join.
class Definitions::LocalResolver {
public:
  LocalResolver(Definitions& result, const ir::Function& function, const Cfg& cfg)
      : result_(result), function_(function), cfg_(cfg), states_(cfg.blocks.size()),
        earliest_(earliestReachable(cfg)) {}

  /// `accesses` are its LoadLocal and StoreLocal nodes, in order.
  void resolve(ir::LocalId local, const std::vector<ir::NodeId>& accesses) {
    local_ = local;
    BlockId earliest = none;
    std::vector<Definition> all = {result_.onEntry(local)};
    for (const ir::NodeId node : accesses) {
      if (function_.nodes[node].op != Op::StoreLocal) continue;
      stateOf(cfg_.blockOf[node]).lastStore = node;
      earliest = std::min(earliest, earliest_[cfg_.blockOf[node]]);
      all.push_back(node);
    }
    if (all.size() == 1 || result_.callsSetjmp_) {
      const Definition any = all.size() == 1 ? all[0] : result_.addMerge(all);
      for (const ir::NodeId node : accesses) result_.reaching_[node] = any;
      return;
    }
    // Walks end where no store can get to. Those from stores, which would otherwise cross whole
    // loops for each short-lived local, also end with the scope, as an older value is dead.
    const ir::Local& declared = function_.locals[local];
    begin_ = cfg_.blocks[earliest].begin;
    end_ = none;
    resolveAll(accesses, Op::LoadLocal);
    begin_ = std::max(begin_, declared.scopeBegin);
    end_ = declared.scopeEnd;
    resolveAll(accesses, Op::StoreLocal);
  }

private:
  struct BlockState {
    ir::LocalId local = none;
    Definition atStart = none;
    Definition lastStore = none;
  };

  BlockState& stateOf(BlockId block) {
    if (states_[block].local != local_) states_[block] = {.local = local_};
    return states_[block];
  }

  void resolveAll(const std::vector<ir::NodeId>& accesses, Op op) {
    ir::NodeId store = none;
    for (const ir::NodeId node : accesses) {
      const BlockId block = cfg_.blockOf[node];
      const bool storedInBlock = store != none && cfg_.blockOf[store] == block;
      if (function_.nodes[node].op == op)
        result_.reaching_[node] = storedInBlock ? store : atStartOf(block);
      if (function_.nodes[node].op == Op::StoreLocal) store = node;
    }
    fillMerges();
  }

  Definition atStartOf(BlockId block) {
    chain_.clear();
    Definition found = stateOf(block).atStart;
    while (found == none) {
      chain_.push_back(block);
      const std::vector<BlockId>& predecessors = cfg_.blocks[block].predecessors;
      if (predecessors.empty() || cfg_.blocks[block].begin < begin_ ||
          cfg_.blocks[block].begin >= end_) {
        found = result_.onEntry(local_);
      } else if (predecessors.size() > 1 || predecessors[0] >= block) {
        found = result_.addMerge({});
        unfilled_.emplace_back(found, block);
      } else {
        block = predecessors[0];
        const BlockState& state = stateOf(block);
        found = state.lastStore != none ? state.lastStore : state.atStart;
      }
    }
    for (const BlockId passed : chain_) stateOf(passed).atStart = found;
    return found;
  }

  void fillMerges() {
    std::vector<Definition> inputs;
    while (!unfilled_.empty()) {
      const auto [merge, block] = unfilled_.back();
      unfilled_.pop_back();
      inputs.clear();
      if (block == 0) inputs.push_back(result_.onEntry(local_));
      for (const BlockId predecessor : cfg_.blocks[block].predecessors) {
        const Definition store = stateOf(predecessor).lastStore;
        inputs.push_back(store != none ? store : atStartOf(predecessor));
      }
      result_.setInputs(merge, inputs);
    }
  }

  Definitions& result_;
  const ir::Function& function_;
  const Cfg& cfg_;
  ir::LocalId local_ = none;
  /// The nodes that a walk may cross.
  ir::NodeId begin_{};
  ir::NodeId end_{};
  std::vector<BlockState> states_;
  const std::vector<BlockId> earliest_;
  std::vector<BlockId> chain_;
  std::vector<std::pair<Definition, BlockId>> unfilled_;
};

Definitions::Definitions(const ir::Program& program, const ir::Function& function, const Cfg& cfg)
    : reaching_(function.nodes.size(), none),
      firstMerge_(function.nodes.size() + function.locals.size()),
      callsSetjmp_(std::ranges::any_of(function.calls, [&](const ir::Call& call) {
        return call.callee != none && returnsTwice(program.functions[call.callee]);
      })) {
  resolveRegisters(function);

  std::vector<std::vector<ir::NodeId>> accesses(function.locals.size());
  for (ir::NodeId id{}; id < function.nodes.size(); ++id) {
    const ir::Node& node = function.nodes[id];
    if (node.op == Op::LoadLocal || node.op == Op::StoreLocal) accesses[node.local].push_back(id);
  }
  LocalResolver resolver(*this, function, cfg);
  for (ir::LocalId local{}; local < accesses.size(); ++local)
    if (!accesses[local].empty()) resolver.resolve(local, accesses[local]);
}

void Definitions::resolveRegisters(const ir::Function& function) {
  uint32_t first = 0;
  firstRegister_.reserve(function.nodes.size());
  for (ir::NodeId id{}; id < function.nodes.size(); ++id) {
    const ir::Node& node = function.nodes[id];
    if (node.op == Op::Statement) first = registers_.size();
    firstRegister_.push_back(first);
    if (node.result == none) continue;
    const uint32_t slot = first + node.result;
    if (slot >= registers_.size()) registers_.resize(slot + 1, none);
    registers_[slot] =
        registers_[slot] == none ? id : addMerge(std::array<Definition, 2>{registers_[slot], id});
  }
}

Definition Definitions::addMerge(std::span<const Definition> inputs) {
  const Definition merge = count();
  merges_.emplace_back();
  setInputs(merge, inputs);
  return merge;
}

void Definitions::setInputs(Definition merge, std::span<const Definition> inputs) {
  merges_[merge - firstMerge_] = {inputs_.size(), inputs_.size() + inputs.size()};
  inputs_.insert(inputs_.end(), inputs.begin(), inputs.end());
}

} // namespace breakpath::taint::flow
