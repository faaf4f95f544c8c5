// The breakpoints that LLDB has set, and the code as it is without them.
//
// A native call may need a breakpoint in hundreds of functions, and the next run none. LLDB takes
// 50 µs to set or delete one. So they stay with LLDB and are only *lifted*, by writing the original
// byte back.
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
  /// Lifts all others.
  bool setExactly(std::span<const Address> addresses);
  bool isLifted(Address address) const { return lifted_.contains(address); }
  /// LLDB would step over a breakpoint that is lifted there, and then write it again.
  void prepareToLeave(Address pc);

  bool readOriginal(Address address, std::span<uint8_t> bytes) const;

private:
  Tracer& tracer_;
  const RemoteMemory& memory_;
  std::map<Address, uint8_t> originals_, lifted_;
};

} // namespace breakpath::debugger
