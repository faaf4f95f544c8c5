#include "merge/byte_set.h"

#include <algorithm>

namespace breakpath::merge {

std::vector<ByteSet::Range>::const_iterator ByteSet::firstAfter(uint64_t address) const {
  return std::ranges::upper_bound(ranges_, address, {}, &Range::end);
}

void ByteSet::add(Range range) {
  if (range.begin >= range.end) return;
  const auto first = std::ranges::lower_bound(ranges_, range.begin, {}, &Range::end);
  auto last = first;
  for (; last != ranges_.end() && last->begin <= range.end; ++last)
    range = {std::min(range.begin, last->begin), std::max(range.end, last->end)};
  if (first == last) {
    ranges_.insert(first, range);
  } else {
    *first = range;
    ranges_.erase(first + 1, last);
  }
}

void ByteSet::remove(Range range) {
  if (!overlaps(range)) return;
  const auto first = firstAfter(range.begin);
  const auto last = std::ranges::lower_bound(ranges_, range.end, {}, &Range::begin);
  const Range before{first->begin, range.begin};
  const Range after{range.end, (last - 1)->end};
  ranges_.erase(first, last);
  add(before);
  add(after);
}

bool ByteSet::overlaps(Range range) const {
  const auto first = firstAfter(range.begin);
  return range.begin < range.end && first != ranges_.end() && first->begin < range.end;
}

bool ByteSet::covers(Range range) const {
  const auto first = firstAfter(range.begin);
  return first != ranges_.end() && first->begin <= range.begin && range.end <= first->end;
}

std::vector<ByteSet::Range> ByteSet::within(Range range) const {
  std::vector<Range> parts;
  for (auto each = firstAfter(range.begin); each != ranges_.end() && each->begin < range.end;
       ++each)
    parts.push_back({std::max(each->begin, range.begin), std::min(each->end, range.end)});
  return parts;
}

uint64_t ByteSet::size() const {
  uint64_t total = 0;
  for (const Range& range : ranges_) total += range.end - range.begin;
  return total;
}

} // namespace breakpath::merge
