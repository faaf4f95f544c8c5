// Where the things of one function's source are in its machine code.
#pragma once

#include "debugger/address.h"

#include <optional>
#include <vector>

namespace breakpath::debugger {

/// A local lies at a register of its frame, or at the frame's CFA, plus an offset.
struct Slot {
  enum Base : uint8_t { Cfa, FramePointer, StackPointer };
  Base base = Cfa;
  int64_t offset = 0;
};

struct CallInstruction {
  Anchor anchor;
  Address returnAddress;
};

struct StatementCode {
  /// Reached exactly once each time the statement runs, when all earlier statements are done and
  /// nothing of this one is. The entry statement's is the function's first instruction.
  std::optional<Anchor> anchor;
  /// All code that the line table puts in the statement's place, which a macro's statements share.
  std::vector<AddressRange> ranges;
};

struct FunctionCode {
  AddressRange range;
  /// Where the frame is made and the parameters are in their slots.
  Address body;
  /// From `body` on, rbp points at the caller's rbp, and the return address is above it.
  bool hasFramePointer = false;
  /// Whether the CFA is then rbp + 16. It is not in a frame that GCC realigned.
  bool cfaFollowsFramePointer = false;
  /// Parallel to the function's locals, statements and calls. A variable-length array's slot holds
  /// its address.
  std::vector<std::optional<Slot>> locals;
  std::vector<StatementCode> statements;
  std::vector<std::optional<CallInstruction>> calls;
  /// Parallel to its addressed labels.
  std::vector<std::optional<Address>> labels;
};

} // namespace breakpath::debugger
