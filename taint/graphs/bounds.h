// Which accesses can be seen to stay inside their object from the function alone?
//
//   table[hash & 255]                       the index has a range
//   for (int i = 0; i < 8; i++) row[i]      a guard bounds it above, and it only counts up
//
// The address must come straight from a local, a global or a literal. A pointer that was stored
// anywhere is never proved, as its object may be gone.
#pragma once

#include "taint/graphs/definitions.h"

#include <optional>

namespace breakpath::taint::flow {

class Bounds {
public:
  /// All four must outlive this.
  Bounds(const ir::Program& program, const ir::Function& function, const Cfg& cfg,
         const Definitions& definitions)
      : program_(program), function_(function), cfg_(cfg), definitions_(definitions) {}

  /// Are the `size` bytes at `address`, an operand of `user`, always in bounds?
  bool proves(ir::NodeId user, ir::Register address, uint64_t size) const;

  /// The value of an integer operand, if it is made from constants alone.
  std::optional<int64_t> constantOf(ir::NodeId user, ir::Register operand) const;

private:
  /// Both ends included.
  struct Range {
    __int128 least = 0;
    __int128 greatest = 0;
  };
  /// Where an address may lie in an object of `size` bytes.
  struct Offsets {
    Range range;
    uint64_t size = 0;
  };

  static Range rangeOfType(ir::Type type);
  static std::optional<Range> combine(ir::Op op, Range left, Range right);

  std::optional<Offsets> offsetsOf(ir::NodeId user, ir::Register address, int depth) const;
  Range rangeOf(ir::NodeId user, ir::Register operand, ir::Type type, int depth) const;
  std::optional<Range> computedRange(ir::NodeId id, int depth) const;
  std::optional<__int128> guardedMaximum(ir::NodeId load) const;
  std::optional<__int128> maximumOnEdge(BlockId from, BlockId to, ir::LocalId local) const;
  std::optional<__int128> countedMinimum(ir::NodeId load) const;
  ir::NodeId loadBehind(ir::NodeId user, ir::Register operand, ir::LocalId local) const;
  bool stores(ir::LocalId local, ir::NodeId begin, ir::NodeId end) const;

  const ir::Program& program_;
  const ir::Function& function_;
  const Cfg& cfg_;
  const Definitions& definitions_;
};

} // namespace breakpath::taint::flow
