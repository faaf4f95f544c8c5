// The values of range_proof.cpp: an interval of numbers, or of offsets from the start of an object.
#pragma once

#include "frontend/program.h"
#include "interp/state/value.h"

#include <algorithm>

namespace breakpath::interp {

struct Interval {
  using Number = __int128;
  static constexpr Number far = Number{1} << 64;

  /// What a pointer may touch.
  struct Target {
    /// None for a local of a callee.
    ObjectId object;
    Number begin = 0;
    Number end = 0;
    bool operator==(const Target&) const = default;
  };

  Number least = -far;
  Number greatest = far;
  std::optional<Target> target;

  bool operator==(const Interval&) const = default;
  bool isConstant() const { return least == greatest; }

  static Interval of(Number number) { return {number, number}; }
  static Interval whole(ir::Type type) {
    if (type.kind != ir::Type::Integer || type.bits > 64) return {};
    const Number count = Number{1} << type.bits;
    return type.isSigned ? Interval{-count / 2, count / 2 - 1} : Interval{0, count - 1};
  }

  /// Its bits read as `type`.
  Interval as(ir::Type type) const {
    if (type.kind == ir::Type::Pointer) return *this;
    const Interval all = whole(type);
    if (target || all == Interval{}) return all;
    const Number count = Number{1} << type.bits;
    for (const Number shift : {Number{0}, count, -count})
      if (least + shift >= all.least && greatest + shift <= all.greatest)
        return {least + shift, greatest + shift};
    return all;
  }

  Interval joined(const Interval& other) const {
    if (target != other.target) return {};
    return {std::min(least, other.least), std::max(greatest, other.greatest), target};
  }
};

/// As if nothing overflowed.
Interval compute(ir::Op op, const Interval& left, const Interval& right);
bool areComparable(const ir::Node& node, const Interval& left, const Interval& right);
/// Narrows both sides to the values with which the comparison has this outcome. False if none are
/// left.
bool assume(ir::Op op, bool holds, Interval& left, Interval& right);

} // namespace breakpath::interp
