#pragma once

#include "solver/expr.h"

#include <vector>

namespace breakpath::solver {

/// A set of words of one width, as intervals in rising order.
class ValueSet {
public:
  ValueSet() = default;
  ValueSet(Arc arc, unsigned width) { assign(arc, width); }

  void assign(Arc arc, unsigned width);
  /// `value` must be greater than all members.
  void append(Bits value);
  void intersect(const ValueSet& other);
  ValueSet complement(unsigned width) const;

  bool isEmpty() const { return intervals_.empty(); }
  bool isWithin(const ValueSet& other) const;
  /// The member that is closest to `value`, counting around the wrap. The set must not be empty.
  Bits nearest(Bits value, unsigned width) const;
  /// The shortest arc that holds all members. The set must not be empty.
  Arc cover(unsigned width) const;

private:
  std::vector<Interval> intervals_;
};

} // namespace breakpath::solver
