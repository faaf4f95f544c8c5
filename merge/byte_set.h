#pragma once

#include <cstdint>
#include <vector>

namespace breakpath::merge {

/// A set of addresses, as few ranges.
class ByteSet {
public:
  struct Range {
    uint64_t begin = 0;
    /// Excluded.
    uint64_t end = 0;
    bool operator==(const Range&) const = default;
  };

  void add(Range range);
  void remove(Range range);
  bool overlaps(Range range) const;
  bool covers(Range range) const;
  /// The parts that lie within `range`.
  std::vector<Range> within(Range range) const;

  /// In order, and none touches the next.
  const std::vector<Range>& ranges() const { return ranges_; }
  uint64_t size() const;

private:
  /// The first that ends after `address`.
  std::vector<Range>::const_iterator firstAfter(uint64_t address) const;

  std::vector<Range> ranges_;
};

} // namespace breakpath::merge
