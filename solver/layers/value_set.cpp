#include "solver/layers/value_set.h"

#include "solver/terms/bounds.h"

#include <algorithm>

namespace breakpath::solver {

void ValueSet::assign(Arc arc, unsigned width) {
  const Bits mask = lowBits(width);
  const Bits last = (arc.start + arc.span) & mask;
  if (arc.span >= mask)
    intervals_ = {{0, mask}};
  else if (wraps(arc, width))
    intervals_ = {{0, last}, {arc.start, mask}};
  else
    intervals_ = {{arc.start, last}};
}

void ValueSet::append(Bits value) {
  if (!intervals_.empty() && intervals_.back().greatest + 1 == value)
    intervals_.back().greatest = value;
  else
    intervals_.push_back({value, value});
}

// The result is written behind the intervals that are being read, which saves an allocation.
void ValueSet::intersect(const ValueSet& other) {
  const size_t count = intervals_.size();
  for (size_t mine = 0, theirs = 0; mine < count && theirs < other.intervals_.size();) {
    const Interval a = intervals_[mine];
    const Interval b = other.intervals_[theirs];
    const Interval common{std::max(a.least, b.least), std::min(a.greatest, b.greatest)};
    if (common.least <= common.greatest) intervals_.push_back(common);
    ++(a.greatest < b.greatest ? mine : theirs);
  }
  intervals_.erase(intervals_.begin(), intervals_.begin() + static_cast<ptrdiff_t>(count));
}

bool ValueSet::isWithin(const ValueSet& other) const {
  auto theirs = other.intervals_.begin();
  for (const Interval& mine : intervals_) {
    while (theirs != other.intervals_.end() && theirs->greatest < mine.greatest) ++theirs;
    if (theirs == other.intervals_.end() || theirs->least > mine.least) return false;
  }
  return true;
}

ValueSet ValueSet::complement(unsigned width) const {
  ValueSet result;
  Bits next = 0;
  for (const auto [least, greatest] : intervals_) {
    if (least > next) result.intervals_.push_back({next, least - 1});
    if (greatest == lowBits(width)) return result;
    next = greatest + 1;
  }
  result.intervals_.push_back({next, lowBits(width)});
  return result;
}

Bits ValueSet::nearest(Bits value, unsigned width) const {
  const auto distance = [&](Bits to) { return magnitude((to - value) & lowBits(width), width); };
  Bits best = intervals_[0].least;
  for (const auto [least, greatest] : intervals_) {
    if (least <= value && value <= greatest) return value;
    for (const Bits end : {least, greatest})
      if (distance(end) < distance(best)) best = end;
  }
  return best;
}

Arc ValueSet::cover(unsigned width) const {
  Arc best{intervals_[0].least, intervals_.back().greatest - intervals_[0].least};
  for (size_t i = 1; i < intervals_.size(); ++i) {
    const Bits span = (intervals_[i - 1].greatest - intervals_[i].least) & lowBits(width);
    if (span < best.span) best = {intervals_[i].least, span};
  }
  return best;
}

} // namespace breakpath::solver
