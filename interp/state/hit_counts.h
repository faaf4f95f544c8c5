// How often one run takes each way of each branch. An input that makes a loop turn once more covers
// no new branch, but may be the step toward one.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace breakpath::interp {

class HitCounts {
public:
  void hit(uint64_t way) {
    const auto slot = static_cast<uint16_t>(way * 0x9e3779b97f4a7c15 >> 48);
    if (counts_[slot] == 0) touched_.push_back(slot);
    counts_[slot] += counts_[slot] < 128;
  }

  /// Ends a run. True if it took some way about as often as no run before it.
  bool takeRun() {
    bool isNew = false;
    for (const uint16_t slot : touched_) {
      const unsigned count = std::exchange(counts_[slot], 0);
      const uint32_t bucket = 1U << (count <= 16 ? count : 12 + std::bit_width(count));
      isNew |= !(seen_[slot] & bucket);
      seen_[slot] |= bucket;
    }
    touched_.clear();
    return isNew;
  }

private:
  std::vector<uint8_t> counts_ = std::vector<uint8_t>(1 << 16);
  /// A bit for each count up to 16, and then for each power of two.
  std::vector<uint32_t> seen_ = std::vector<uint32_t>(1 << 16);
  std::vector<uint16_t> touched_;
};

} // namespace breakpath::interp
