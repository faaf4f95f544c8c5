#pragma once

#include "debugger/process/process.h"

#include <algorithm>

namespace breakpath::debugger {

/// Whether `instruction` reads or writes any of `data` if it runs with these registers.
inline bool touches(const Instruction& instruction, const Registers& registers,
                    Address threadPointer, AddressRange data) {
  const uint64_t count = instruction.repeats ? registers[Gpr::Rcx] : 1;
  const uint64_t size = count * std::max<uint64_t>(instruction.width, 1);
  const auto overlaps = [&](const std::optional<MemoryOperand>& operand) {
    if (!operand || size == 0) return false;
    Address start = (operand->threadLocal ? threadPointer : Address{}) + operand->displacement;
    if (operand->base)
      start =
          start + (operand->base == Gpr::Rip ? instruction.end().value : registers[*operand->base]);
    if (operand->index) start = start + registers[*operand->index] * operand->scale;
    // Differences stay right where an end would wrap around.
    return start - data.begin < data.size() || data.begin - start < size;
  };
  return overlaps(instruction.memory) || overlaps(instruction.source);
}

} // namespace breakpath::debugger
