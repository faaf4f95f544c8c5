#pragma once

#include <compare>
#include <cstdint>

namespace breakpath::debugger {

/// An address in the debugged process.
struct Address {
  uint64_t value = 0;

  auto operator<=>(const Address&) const = default;
  Address operator+(uint64_t offset) const { return {value + offset}; }
  uint64_t operator-(Address other) const { return value - other.value; }
};

struct AddressRange {
  Address begin;
  /// Excluded.
  Address end;

  uint64_t size() const { return end - begin; }
  bool contains(Address address) const { return begin <= address && address < end; }
  bool overlaps(const AddressRange& other) const { return begin < other.end && other.begin < end; }
};

/// An instruction at which the process can be stopped.
struct Anchor {
  Address address;
  /// How many bytes from there on are entered nowhere but at the first. With five or more, visits
  /// can be counted inside the process.
  uint32_t room = 0;
};

} // namespace breakpath::debugger
