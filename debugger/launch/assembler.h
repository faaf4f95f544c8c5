#pragma once

#include "debugger/address.h"

#include <initializer_list>
#include <span>
#include <vector>

namespace breakpath::debugger {

/// A few x86-64 instructions, put together for a known address.
class MachineCode {
public:
  static constexpr uint32_t jumpSize = 5;

  explicit MachineCode(Address start) : start_(start) {}

  Address start() const { return start_; }
  Address end() const { return start_ + bytes_.size(); }
  const std::vector<uint8_t>& bytes() const { return bytes_; }
  /// False if some target was too far away.
  bool isValid() const { return valid_; }

  void add(std::initializer_list<uint8_t> bytes) { add(std::span(bytes)); }
  void add(std::span<const uint8_t> bytes) {
    for (const uint8_t byte : bytes) bytes_.push_back(byte);
  }
  void addNumber(uint64_t value, unsigned size) {
    for (unsigned i = 0; i < size; ++i) bytes_.push_back(value >> 8 * i);
  }
  /// The distance to `target` from the end of an instruction that has `trailing` more bytes.
  void addDistance(Address target, uint64_t trailing = 0) {
    const auto distance = static_cast<int64_t>(target - (end() + 4 + trailing));
    valid_ &= distance == static_cast<int32_t>(distance);
    addNumber(distance, 4);
  }
  void addRelative(std::initializer_list<uint8_t> opcode, Address target) {
    add(opcode);
    addDistance(target);
  }
  void addJump(Address target) { addRelative({0xe9}, target); }

private:
  Address start_;
  std::vector<uint8_t> bytes_;
  bool valid_ = true;
};

} // namespace breakpath::debugger
