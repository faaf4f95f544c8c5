// Takes images of a process's memory, and puts them back, in the time of what changed in between.
#pragma once

#include "debugger/checkpoints/mappings.h"
#include "debugger/checkpoints/page_scanner.h"
#include "debugger/checkpoints/page_table.h"
#include "debugger/checkpoints/remote_memory.h"

namespace breakpath::debugger {

struct MemoryImage {
  std::shared_ptr<const AddressSpace> layout;
  /// A page that is not here is as it was when it was mapped.
  PageTable pages;

  /// Null if it is not readable.
  const uint8_t* page(Address address) const;
  const uint8_t* contents(const Region& region, Address address) const;
};

class MemoryHistory {
public:
  MemoryHistory(const RemoteMemory& memory, LayoutReader& layouts, runtime::Control& control);

  MemoryImage capture();

  /// Adds what makes the mappings those of `target`. Once that is done, restore() must follow.
  void planRestore(const MemoryImage& target, int freeDescriptor, RemoteSystemCalls& remoteCalls);
  bool restore(const MemoryImage& target);

private:
  void refreshLayout();
  void adopt(std::shared_ptr<const AddressSpace> layout);
  bool mayHaveChanged(const Region& region) const;
  /// The pages that may differ from `last_`, once it has forgotten those that were dropped.
  std::vector<Address> suspectPages();
  void copyIfChanged(std::span<const Address> pages);

  const RemoteMemory& memory_;
  LayoutReader& layouts_;
  runtime::Control& control_;
  PageScanner scanner_;
  /// The image that was last taken or put back.
  MemoryImage last_;
  /// Then even a region that is read-only now may have been written.
  bool layoutIsNew_ = false;
};

} // namespace breakpath::debugger
