// Expressions laid out as an array, operands first, for work that passes over them many times.
#pragma once

#include "solver/terms/walk.h"

#include <limits>

namespace breakpath::solver {

class Tape {
public:
  struct Step {
    Expr expr;
    /// Positions on the tape.
    std::array<uint32_t, 3> operands{};

    std::span<const uint32_t> inputs() const { return {operands.data(), expr.operands().size()}; }
  };

  /// Replaces what was on the tape. False, and the tape is useless, if it takes more than `limit`
  /// steps. A `leaf` comes first, without its operands.
  bool record(std::span<const Expr> roots, size_t limit = std::numeric_limits<size_t>::max(),
              Expr leaf = {});

  size_t size() const { return steps_.size(); }
  const Step& operator[](size_t position) const { return steps_[position]; }
  bool contains(Expr expr) {
    return positionOf(expr) < steps_.size() && steps_[positionOf(expr)].expr == expr;
  }
  uint32_t positionOf(Expr expr) { return positions_[expr.id()]; }

private:
  std::vector<Step> steps_;
  IdTable<uint32_t> positions_;
};

} // namespace breakpath::solver
