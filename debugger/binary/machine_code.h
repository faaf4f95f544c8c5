// One function's instructions, with their rows of the line table and the jumps between them.
// Instructions are named by their index.
#pragma once

#include "debugger/binary/debug_info.h"

namespace breakpath::debugger {

enum class FrameKind : uint8_t {
  None,
  /// Starts with `push rbp; mov rbp, rsp`.
  Plain,
  /// GCC aligned the stack first, and pushed a copy of the return address.
  Realigned,
};

FrameKind frameKindOf(std::span<const uint8_t> function);

struct Step : Instruction {
  /// Null before the function's first row.
  const Row* row = nullptr;
  bool startsRow = false;
  /// A `nop`, an `endbr64` or a direct jump, which does nothing of any statement.
  bool isGlue = false;
  bool movesStack = false;
  /// Where it may jump to, and the instructions that may jump here.
  std::vector<uint32_t> jumpsTo;
  std::vector<uint32_t> jumpsFrom;
  /// A jump leads here, or a computed `goto` may.
  bool isLabel = false;

  bool fallsThrough() const { return flow == Next || flow == Call || flow == ConditionalJump; }
  /// Changes registers only.
  bool isPure() const { return flow == Next && !writes; }
};

/// With the addresses of the file. Empty if the function holds bytes that are no instructions.
std::vector<Step> decodeFunction(const DebugFunction& function, const ElfFile& binary,
                                 const Decoder& decoder);

/// For each instruction, how many exceptions it takes to get there, or more where that is in doubt.
std::vector<uint32_t> unwindingDepths(const std::vector<Step>& steps,
                                      const DebugFunction& function);

/// The address that a memory operand names without the help of a register.
std::optional<uint64_t> fixedOperand(const Instruction& instruction);

} // namespace breakpath::debugger
