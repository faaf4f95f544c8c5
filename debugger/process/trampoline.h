// A few of the program's instructions, moved to a page of ours where they do the same.
//
// That serves two ends. With a jump written over the originals and a counter before the copies,
// visits are counted at native speed. And a process that stands on a breakpoint goes on through the
// copy, which saves LLDB's extra stop to step over it.
#pragma once

#include "debugger/instruction.h"
#include "debugger/launch/assembler.h"
#include "debugger/runtime/protocol.h"

namespace breakpath::debugger {

class Trampoline {
public:
  /// What being at an instruction of the trampoline means for the program.
  struct Position {
    Address inTrampoline;
    Address inProgram;
    /// The program's rcx is at savedRcx().
    bool borrowsRcx = false;
    /// The return address of a call that has not been made yet is on the stack.
    bool hasPushed = false;
  };

  /// Both take `code` from the anchor on, and give nothing if it cannot be moved.
  static std::optional<Trampoline> past(Address breakpoint, std::span<const uint8_t> code,
                                        const Decoder& decoder,
                                        const runtime::Description& runtime);
  static std::optional<Trampoline> counting(Anchor anchor, std::span<const uint8_t> code,
                                            const Decoder& decoder,
                                            const runtime::Description& runtime);

  const MachineCode& code() const { return code_; }
  AddressRange displaced() const { return displaced_; }
  /// Where a process at `pc` goes on, without that counting as a visit.
  Address entryFor(Address pc) const;
  const Position* positionAt(Address pc) const;

  /// Holds the visits that are left. At zero the process traps, and is then at arrival().
  Address counter() const { return data_; }
  Address savedRcx() const { return data_ + 8; }
  std::optional<Address> arrival() const { return arrival_; }

private:
  explicit Trampoline(Address nearPages);
  static std::optional<Trampoline> build(Anchor anchor, bool counts, std::span<const uint8_t> code,
                                         const Decoder& decoder,
                                         const runtime::Description& runtime);
  void addCounter(Address anchor);
  bool addCopy(const Instruction& instruction, std::span<const uint8_t> bytes);
  bool addCall(const Instruction& call, std::span<const uint8_t> bytes);
  bool addRelocated(const Instruction& instruction, std::span<const uint8_t> bytes);

  MachineCode code_;
  Address data_;
  AddressRange displaced_;
  std::vector<Position> positions_;
  /// How many of the positions belong to the counter.
  size_t counterPositions_ = 0;
  std::optional<Address> arrival_;
};

} // namespace breakpath::debugger
