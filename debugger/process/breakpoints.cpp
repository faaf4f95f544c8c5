#include "debugger/process/breakpoints.h"

#include <algorithm>

namespace breakpath::debugger {

bool Breakpoints::add(Address address) {
  constexpr uint8_t trap = 0xcc;
  if (contains(address)) return true;
  if (auto lifted = lifted_.extract(address)) {
    originals_.insert(std::move(lifted));
    return memory_.store(address, trap);
  }
  originals_[address] = memory_.load<uint8_t>(address);
  if (tracer_.addBreakpoint(address)) return true;
  remove(address);
  return false;
}

void Breakpoints::removeWithin(AddressRange range) {
  for (std::map<Address, uint8_t>* each : {&originals_, &lifted_})
    for (auto entry = each->lower_bound(range.begin);
         entry != each->end() && entry->first < range.end; entry = each->erase(entry))
      tracer_.removeBreakpoint(entry->first);
}

void Breakpoints::prepareToLeave(Address pc) {
  if (lifted_.erase(pc) > 0) tracer_.removeBreakpoint(pc);
}

bool Breakpoints::setExactly(std::span<const Address> addresses) {
  std::vector<Address> wanted(addresses.begin(), addresses.end());
  std::ranges::sort(wanted);
  for (auto entry = originals_.begin(); entry != originals_.end();) {
    const auto& [address, original] = *entry;
    if (std::ranges::binary_search(wanted, address)) {
      ++entry;
      continue;
    }
    memory_.store(address, original);
    lifted_.insert(originals_.extract(entry++));
  }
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
