// Asks the kernel which pages a process has made its own, and which of them it wrote lately.
//
// That keeps checkpoints cheap when memory is large. From Linux 6.7 on the kernel knows both.
// Before, every page that was ever touched counts as written.
#pragma once

#include "debugger/checkpoints/mappings.h"
#include "debugger/checkpoints/remote_memory.h"

namespace breakpath::debugger {

class PageScanner {
public:
  struct Run {
    AddressRange range;
    /// Whether it may have been written since the last scan.
    bool written = true;
  };

  explicit PageScanner(const RemoteMemory& memory);

  /// In order. The region's other pages are untouched.
  std::vector<Run> scan(const Region& region);

private:
  bool askKernel(const Region& region, bool tracked, std::vector<Run>& runs) const;
  std::vector<AddressRange> usedParts(AddressRange range);
  void readPageMap(AddressRange range, std::vector<Run>& runs) const;

  const RemoteMemory& memory_;
  Descriptor pageMap_;
  /// For the records and the data of each arena, by their start: how far they were ever used.
  std::map<Address, uint64_t> highWater_;
};

} // namespace breakpath::debugger
