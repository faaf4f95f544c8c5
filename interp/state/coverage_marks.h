// Which statements and branches any path has reached so far.
#pragma once

#include "frontend/program.h"
#include "interp/state/hit_counts.h"

namespace breakpath::interp {

class CoverageMarks {
public:
  /// If set, it is told of each mark of a way.
  HitCounts* hitCounts = nullptr;
  /// No way is marked while this holds.
  bool isFrozen = false;

  /// A Branch is marked with its side, since two may share a target. Other jumps mark their target.
  enum Way : uint8_t { TrueSide = 1, FalseSide = 2, JumpedTo = 4 };
  /// A statement that was left to the process may have been reached there, or not.
  enum Run : uint8_t { Interpreted = 1, Native = 2 };

  explicit CoverageMarks(const ir::Program& program) : statements_(program.statements.size()) {
    for (const ir::Function& function : program.functions)
      nodes_.emplace_back(function.nodes.size());
  }

  /// True the first time.
  bool mark(ir::FunctionId function, ir::NodeId node, Way way) {
    if (isFrozen) return false;
    const bool isNew = !(nodes_[function][node] & way);
    nodes_[function][node] |= way;
    waysTaken_ += isNew;
    if (hitCounts) hitCounts->hit((uint64_t{function} << 32 | node) << 3 | way);
    return isNew;
  }
  void mark(ir::StatementId statement, Run run) {
    statements_[statement] |= run;
    watchedRuns_ += statements_[statement] / watched;
  }
  void watch(const ir::Function& function) {
    for (auto each = function.firstStatement; each < function.endStatement; ++each)
      statements_[each] |= watched;
  }
  /// It grows whenever a watched function runs, or may have.
  uint64_t watchedRuns() const { return watchedRuns_; }

  /// A mask of ways for each node.
  const std::vector<uint8_t>& waysIn(ir::FunctionId function) const { return nodes_[function]; }
  uint8_t runsOf(ir::StatementId statement) const { return statements_[statement] % watched; }
  uint64_t waysTaken() const { return waysTaken_; }

private:
  static constexpr uint8_t watched = 128;

  std::vector<std::vector<uint8_t>> nodes_;
  std::vector<uint8_t> statements_;
  uint64_t waysTaken_ = 0;
  uint64_t watchedRuns_ = 0;
};

} // namespace breakpath::interp
