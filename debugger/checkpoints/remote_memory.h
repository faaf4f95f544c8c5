// Another process's memory, reached directly: LLDB takes hundreds of times as long.
#pragma once

#include "debugger/address.h"
#include "support/descriptor.h"

#include <span>
#include <vector>

namespace breakpath::debugger {

class RemoteMemory {
public:
  struct Piece {
    Address address;
    uint8_t* bytes = nullptr;
    size_t size = 0;
  };

  explicit RemoteMemory(int pid);

  int pid() const { return pid_; }

  // These ignore page protection, as a debugger may. False if anything is not mapped.
  bool read(std::span<const Piece> pieces) const;
  bool write(std::span<const Piece> pieces) const;
  bool read(Address address, std::span<uint8_t> bytes) const;
  bool write(Address address, std::span<const uint8_t> bytes) const;

  template <typename T>
  T load(Address address) const {
    T value{};
    read(address, {reinterpret_cast<uint8_t*>(&value), sizeof value});
    return value;
  }
  template <typename T>
  bool store(Address address, const T& value) const {
    return write(address, {reinterpret_cast<const uint8_t*>(&value), sizeof value});
  }

private:
  bool transfer(std::span<const Piece> pieces, bool writing) const;

  int pid_;
  Descriptor file_;
};

} // namespace breakpath::debugger
