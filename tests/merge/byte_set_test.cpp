#include "merge/byte_set.h"

#include <doctest/doctest.h>

#include <bitset>
#include <ostream>
#include <random>

using breakpath::merge::ByteSet;

TEST_CASE("a set of ranges agrees with a set of bits") {
  std::mt19937 random(1);
  ByteSet set;
  std::bitset<64> bits;
  const auto bitsOf = [](const std::vector<ByteSet::Range>& ranges) {
    std::bitset<64> result;
    for (const ByteSet::Range range : ranges)
      for (uint64_t at = range.begin; at < range.end; ++at) result.set(at);
    return result;
  };
  for (int step = 0; step < 2000; ++step) {
    const uint64_t begin = random() % 56;
    const ByteSet::Range range{begin, begin + 1 + random() % 8};
    const std::bitset<64> mask = bitsOf({range});
    REQUIRE(set.overlaps(range) == (bits & mask).any());
    REQUIRE(set.covers(range) == ((bits & mask) == mask));
    REQUIRE(bitsOf(set.within(range)) == (bits & mask));
    if (random() % 2 == 0)
      set.add(range), bits |= mask;
    else
      set.remove(range), bits &= ~mask;
    REQUIRE(bitsOf(set.ranges()) == bits);
    REQUIRE(set.size() == bits.count());
  }
}
