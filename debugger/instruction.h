// x86-64 instructions, as far as breakpoints care. LLVM's disassembler stays behind this header.
#pragma once

#include "debugger/address.h"

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace breakpath::debugger {

/// Numbered as in DWARF.
enum class Gpr : uint8_t {
  Rax,
  Rdx,
  Rcx,
  Rbx,
  Rsi,
  Rdi,
  Rbp,
  Rsp,
  R8,
  R9,
  R10,
  R11,
  R12,
  R13,
  R14,
  R15,
  Rip
};

struct MemoryOperand {
  /// With Rip, the displacement counts from the end of the instruction.
  std::optional<Gpr> base;
  std::optional<Gpr> index;
  uint8_t scale = 1;
  int64_t displacement = 0;
  /// Counted from the thread pointer.
  bool threadLocal = false;
};

struct Instruction {
  enum Flow : uint8_t { Next, Call, Jump, ConditionalJump, Return, Trap };

  Address address;
  uint8_t size = 0;
  Flow flow = Next;
  /// Of a direct call or jump.
  std::optional<Address> target;
  std::optional<MemoryOperand> memory;
  std::optional<int64_t> immediate;
  /// Both false for `lea` and `nop`.
  bool reads = false;
  bool writes = false;
  /// How many bytes at `memory` are touched, or zero if that is not known.
  uint8_t width = 0;
  /// The other operand of `movs` and `cmps`, which is only read.
  std::optional<MemoryOperand> source;
  /// A string instruction that runs rcx times.
  bool repeats = false;
  /// An integer division, which can trap.
  bool divides = false;

  Address end() const { return address + size; }
};

class Decoder {
public:
  Decoder();
  ~Decoder();

  /// Stops at the first bytes that are no instruction.
  std::vector<Instruction> decode(std::span<const uint8_t> code, Address start) const;

private:
  struct Disassembler;
  std::unique_ptr<Disassembler> disassembler_;
};

} // namespace breakpath::debugger
