// Pages by address, in a radix tree whose copies share all that they have not changed. A copy takes
// constant time, and two copies are compared in the time of their differences.
#pragma once

#include "debugger/address.h"

#include <array>
#include <memory>
#include <vector>

namespace breakpath::debugger {

using Page = std::array<uint8_t, 4096>;

class PageTable {
public:
  /// Null if there is none.
  const uint8_t* find(Address address) const;
  void set(Address address, const Page& contents);
  void erase(AddressRange range);
  /// Adds, in order, the addresses at which the two do not hold the very same page.
  void addDifferences(const PageTable& other, std::vector<Address>& addresses) const;

private:
  std::shared_ptr<void> root_;
};

} // namespace breakpath::debugger
