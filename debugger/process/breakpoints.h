// The breakpoints that LLDB has set, and the code as it is without them.
#pragma once

#include "debugger/checkpoints/remote_memory.h"
#include "debugger/process/tracer.h"

namespace breakpath::debugger {

class Breakpoints {
public:
  Breakpoints(Tracer& tracer, const RemoteMemory& memory) : tracer_(tracer), memory_(memory) {}

  bool contains(Address address) const { return originals_.contains(address); }
  size_t size() const { return originals_.size(); }

  /// False if there is no code at the address.
  bool add(Address address);
  void removeWithin(AddressRange range);
  void remove(Address address) { removeWithin({address, address + 1}); }
  /// Removes all others.
  bool setExactly(std::span<const Address> addresses);

  bool readOriginal(Address address, std::span<uint8_t> bytes) const;

private:
  Tracer& tracer_;
  const RemoteMemory& memory_;
  std::map<Address, uint8_t> originals_;
};

} // namespace breakpath::debugger
