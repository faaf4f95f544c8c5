// Walks a function of an object file and that of a binary side by side. Where a function lies
// decides its padding and which of its jumps are short, so neither counts as a difference.
#pragma once

#include "debugger/instruction.h"

#include <map>

namespace breakpath::debugger {

/// A number in the code that we compiled, and what the binary has in its place.
struct NumberPair {
  int64_t ours = 0;
  int64_t theirs = 0;
  auto operator<=>(const NumberPair&) const = default;
};

struct CodeSpan {
  std::span<const uint8_t> bytes;
  /// An offset in the object's section, or an address in the binary.
  uint64_t start = 0;
};

struct Alignment {
  /// Where one instruction leads on each side.
  struct Link {
    uint64_t offset = 0;
    uint64_t address = 0;
    bool isRelocated = false;
  };

  /// The address of each instruction, and of the function's end, by its offset.
  std::map<uint64_t, uint64_t> addresses;
  /// Of branches and of operands relative to rip, by the offset at which the instruction ends.
  std::map<uint64_t, Link> links;
  /// How many instructions differ, the address of the first, and their operands.
  uint64_t differing = 0;
  uint64_t firstDifference = 0;
  std::vector<NumberPair> numbers;
  /// Whether more differs than operands that are numbers.
  bool differsInShape = false;
};

/// `isLinkers` tells for each byte of our section whether the linker may rewrite it.
Alignment alignFunctions(CodeSpan ours, const std::vector<bool>& isLinkers, CodeSpan theirs,
                         const Decoder& decoder);

/// How many bytes of `nop`s the code starts with.
size_t paddingAt(std::span<const uint8_t> code);

} // namespace breakpath::debugger
