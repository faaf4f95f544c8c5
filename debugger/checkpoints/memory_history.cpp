#include "debugger/checkpoints/memory_history.h"

#include <algorithm>

#include <sys/mman.h>

namespace breakpath::debugger {

const uint8_t* MemoryImage::page(Address address) const {
  const Region* region = layout->find(address);
  return region && region->protection != PROT_NONE ? contents(*region, address) : nullptr;
}

const uint8_t* MemoryImage::contents(const Region& region, Address address) const {
  const uint8_t* written = pages.find(address);
  return written ? written : region.untouchedPage(address);
}

MemoryHistory::MemoryHistory(const RemoteMemory& memory, LayoutReader& layouts,
                             runtime::Control& control)
    : memory_(memory), layouts_(layouts), control_(control), scanner_(memory) {}

MemoryImage MemoryHistory::capture() {
  refreshLayout();
  const std::vector<Address> suspects = suspectPages();
  constexpr size_t batch = 64;
  for (size_t first = 0; first < suspects.size(); first += batch)
    copyIfChanged(std::span(suspects).subspan(first, std::min(batch, suspects.size() - first)));
  layoutIsNew_ = false;
  return last_;
}

void MemoryHistory::planRestore(const MemoryImage& target, int freeDescriptor,
                                RemoteSystemCalls& remoteCalls) {
  refreshLayout();
  if (last_.layout != target.layout)
    last_.layout->planChangeTo(*target.layout, freeDescriptor, remoteCalls);
}

bool MemoryHistory::restore(const MemoryImage& target) {
  if (last_.layout != target.layout) adopt(target.layout);
  // Writing a page takes no longer than reading it to see whether it differs.
  std::vector<Address> pages = suspectPages();
  last_.pages.addDifferences(target.pages, pages);
  std::ranges::sort(pages);
  pages.erase(std::unique(pages.begin(), pages.end()), pages.end());

  std::vector<RemoteMemory::Piece> pieces;
  for (const Address page : pages) {
    const Region* region = target.layout->find(page);
    if (!region || (region->kind == Region::Opaque && !region->isWritable())) continue;
    if (const uint8_t* contents = target.contents(*region, page))
      pieces.push_back({page, const_cast<uint8_t*>(contents), sizeof(Page)});
  }
  if (!memory_.write(pieces)) return false;
  last_ = target;
  layoutIsNew_ = false;
  // Our own writes must not count as the program's.
  for (const Region& region : last_.layout->regions)
    if (region.isWritable() && region.range.size() >= runtime::smallestTrackedSize)
      scanner_.scan(region);
  return true;
}

void MemoryHistory::refreshLayout() {
  if (std::exchange(control_.touchedMappings, false) || !last_.layout)
    adopt(std::make_shared<AddressSpace>(layouts_.read(memory_.pid())));
}

void MemoryHistory::adopt(std::shared_ptr<const AddressSpace> layout) {
  Address gap;
  for (const Region& region : layout->regions) {
    last_.pages.erase({gap, region.range.begin});
    gap = region.range.end;
  }
  last_.layout = std::move(layout);
  layoutIsNew_ = true;
}

bool MemoryHistory::mayHaveChanged(const Region& region) const {
  // Code differs from its file only by our own breakpoints and jumps.
  const bool isCode = region.file && (region.protection & PROT_EXEC);
  return region.isWritable() || (layoutIsNew_ && !isCode);
}

std::vector<Address> MemoryHistory::suspectPages() {
  std::vector<Address> pages;
  for (const Region& region : last_.layout->regions) {
    if (!mayHaveChanged(region)) continue;
    Address gap = region.range.begin;
    for (const auto& [range, written] : scanner_.scan(region)) {
      last_.pages.erase({gap, range.begin});
      gap = range.end;
      for (Address page = range.begin; written && page < range.end; page = page + sizeof(Page))
        pages.push_back(page);
    }
    last_.pages.erase({gap, region.range.end});
  }
  return pages;
}

void MemoryHistory::copyIfChanged(std::span<const Address> pages) {
  std::vector<Page> copies(pages.size());
  std::vector<RemoteMemory::Piece> pieces(pages.size());
  for (size_t i = 0; i < pages.size(); ++i) pieces[i] = {pages[i], copies[i].data(), sizeof(Page)};
  memory_.read(pieces);
  for (size_t i = 0; i < pages.size(); ++i) {
    const uint8_t* known = last_.contents(*last_.layout->find(pages[i]), pages[i]);
    if (known && std::memcmp(known, copies[i].data(), sizeof(Page)) != 0)
      last_.pages.set(pages[i], copies[i]);
  }
}

} // namespace breakpath::debugger
