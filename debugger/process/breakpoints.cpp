#include "debugger/process/breakpoints.h"

#include <algorithm>

namespace breakpath::debugger {

bool Breakpoints::add(Address address) {
  if (contains(address)) return true;
  originals_[address] = memory_.load<uint8_t>(address);
  if (tracer_.addBreakpoint(address)) return true;
  remove(address);
  return false;
}

void Breakpoints::removeWithin(AddressRange range) {
  auto entry = originals_.lower_bound(range.begin);
  for (; entry != originals_.end() && entry->first < range.end; entry = originals_.erase(entry))
    tracer_.removeBreakpoint(entry->first);
}

bool Breakpoints::setExactly(std::span<const Address> addresses) {
  std::vector<Address> wanted(addresses.begin(), addresses.end());
  std::ranges::sort(wanted);
  std::erase_if(originals_, [&](const auto& entry) {
    const bool stays = std::ranges::binary_search(wanted, entry.first);
    if (!stays) tracer_.removeBreakpoint(entry.first);
    return !stays;
  });
  return std::ranges::all_of(wanted, [&](Address address) { return add(address); });
}

bool Breakpoints::readOriginal(Address address, std::span<uint8_t> bytes) const {
  if (!memory_.read(address, bytes)) return false;
  auto entry = originals_.lower_bound(address);
  for (; entry != originals_.end() && entry->first - address < bytes.size(); ++entry)
    bytes[entry->first - address] = entry->second;
  return true;
}

} // namespace breakpath::debugger
