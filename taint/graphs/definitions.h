// Reaching definitions, for registers and for the locals whose address is never taken.
//
//   x = input;  x = 0;  use(x);      the use sees only the second store
//   if (c) x = 1;  use(x);           the use sees a merge of that store and what came before
//
// Every use has exactly one definition, so the result is about as large as the function.
#pragma once

#include "taint/graphs/cfg.h"

#include <span>

namespace breakpath::taint::flow {

/// A node (by its id), then the value of each local on entry, then the merges.
using Definition = uint32_t;

/// Does this function, like `setjmp`, return a second time?
bool returnsTwice(const ir::Function& function);

class Definitions {
public:
  Definitions(const ir::Program& program, const ir::Function& function, const Cfg& cfg);

  uint32_t count() const { return firstMerge_ + merges_.size(); }
  bool isNode(Definition definition) const { return definition < reaching_.size(); }
  /// None if it is no node.
  ir::NodeId nodeOf(Definition definition) const {
    return isNode(definition) ? ir::NodeId(definition) : none;
  }
  ir::NodeId nodeSetting(ir::NodeId user, ir::Register operand) const {
    return nodeOf(ofRegister(user, operand));
  }
  bool isMerge(Definition definition) const { return definition >= firstMerge_; }
  Definition firstMerge() const { return firstMerge_; }
  Definition onEntry(ir::LocalId local) const { return reaching_.size() + local; }

  /// Of a register that the node `user` reads.
  Definition ofRegister(ir::NodeId user, ir::Register operand) const {
    return registers_[firstRegister_[user] + operand];
  }
  /// What a LoadLocal reads, or a StoreLocal overwrites.
  Definition reaching(ir::NodeId node) const { return reaching_[node]; }
  std::span<const Definition> inputsOf(Definition merge) const {
    const auto [begin, end] = merges_[merge - firstMerge_];
    return {inputs_.data() + begin, end - begin};
  }
  /// If so, control may also take ways that the CFG does not show.
  bool callsSetjmp() const { return callsSetjmp_; }

private:
  class LocalResolver;

  void resolveRegisters(const ir::Function& function);
  Definition addMerge(std::span<const Definition> inputs);
  void setInputs(Definition merge, std::span<const Definition> inputs);

  std::vector<Definition> reaching_;
  Definition firstMerge_;
  bool callsSetjmp_;
  /// By node, where the registers of its statement start in `registers_`.
  std::vector<uint32_t> firstRegister_;
  std::vector<Definition> registers_;
  /// Ranges of `inputs_`.
  std::vector<std::pair<uint32_t, uint32_t>> merges_;
  std::vector<Definition> inputs_;
};

} // namespace breakpath::taint::flow
