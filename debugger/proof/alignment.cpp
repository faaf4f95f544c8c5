#include "debugger/proof/alignment.h"

#include <llvm/Support/Endian.h>

#include <algorithm>
#include <utility>

namespace breakpath::debugger {
namespace {

using Bytes = std::span<const uint8_t>;

constexpr size_t longestInstruction = 15;
constexpr size_t fieldSize = 4;

size_t nopAt(Bytes code) {
  size_t size = 0;
  while (size < code.size() && (code[size] == 0x66 || code[size] == 0x2e)) ++size;
  const Bytes rest = code.subspan(size);
  if (!rest.empty() && rest[0] == 0x90) return size + 1;
  if (rest.size() < 3 || rest[0] != 0x0f || rest[1] != 0x1f) return 0;
  const unsigned mode = rest[2] >> 6;
  size += 3 + ((rest[2] & 7) == 4) + (mode == 1 ? 1 : mode == 2 ? fieldSize : 0);
  return size <= code.size() ? size : 0;
}

/// A direct call or jump, whichever of its encodings it has.
struct Branch {
  uint8_t operation = 0;
  size_t size = 0;
  int64_t distance = 0;
};

std::optional<Branch> branchAt(Bytes code) {
  constexpr uint8_t call = 0xe8, jump = 0xe9, shortJump = 0xeb, shortIf = 0x70, nearIf = 0x80;
  const auto near = [&](uint8_t operation, size_t at) -> std::optional<Branch> {
    if (code.size() < at + fieldSize) return std::nullopt;
    return Branch{operation, at + fieldSize,
                  static_cast<int32_t>(llvm::support::endian::read32le(&code[at]))};
  };
  if (code.size() < 2) return std::nullopt;
  if (code[0] == call || code[0] == jump) return near(code[0], 1);
  if (code[0] == 0x0f && (code[1] & 0xf0) == nearIf) return near(shortIf | (code[1] & 0xf), 2);
  if (code[0] != shortJump && (code[0] & 0xf0) != shortIf) return std::nullopt;
  return Branch{code[0] == shortJump ? jump : code[0], 2, static_cast<int8_t>(code[1])};
}

class Walk {
public:
  Walk(CodeSpan ours, const std::vector<bool>& isLinkers, CodeSpan theirs, const Decoder& decoder)
      : ours_(ours), isLinkers_(isLinkers), rest_(theirs), decoder_(decoder) {}

  Alignment run() {
    uint64_t end = ours_.start;
    // The linker may put what looks like padding into a sequence that it rewrites whole.
    bool isInSequence = false;
    for (const Instruction& each : decoder_.decode(ours_.bytes, {ours_.start})) {
      end = each.end().value;
      const Bytes bytes = ours_.bytes.subspan(each.address.value - ours_.start, each.size);
      const auto mask = isLinkers_.begin() + each.address.value;
      const bool isRewritten = std::all_of(mask, mask + each.size, std::identity{});
      if (!std::exchange(isInSequence, isRewritten) || !isRewritten)
        advance(paddingAt(rest_.bytes));
      result_.addresses[each.address.value] = rest_.start;
      if (nopAt(bytes) == bytes.size()) continue;
      if (!(isRewritten ? takeBytes(each, bytes)
                        : takeBranch(each, bytes) || takeBytes(each, bytes)))
        takeOther(each);
    }
    advance(paddingAt(rest_.bytes));
    result_.addresses[end] = rest_.start;
    const uint64_t left = rest_.bytes.size() + (ours_.start + ours_.bytes.size() - end);
    if (left > 0) noteDifference(1 + left / fieldSize);
    result_.differsInShape |= left > 0;
    return std::move(result_);
  }

private:
  void advance(size_t size) { rest_ = {rest_.bytes.subspan(size), rest_.start + size}; }

  void noteDifference(uint64_t instructions) {
    if (result_.differing == 0) result_.firstDifference = rest_.start;
    result_.differing += instructions;
  }

  bool takeBranch(const Instruction& instruction, Bytes bytes) {
    const std::optional<Branch> ours = branchAt(bytes);
    const std::optional<Branch> theirs = branchAt(rest_.bytes);
    if (!ours || !theirs || ours->operation != theirs->operation) return false;
    advance(theirs->size);
    const uint64_t end = instruction.end().value;
    result_.links[end] = {end + ours->distance, rest_.start + theirs->distance,
                          isLinkers_[end - 1]};
    return true;
  }

  /// Where the distance to a function of the same section is, which the assembler has filled in.
  std::optional<size_t> resolvedField(const Instruction& instruction, Bytes bytes) const {
    if (!instruction.memory || instruction.memory->base != Gpr::Rip) return std::nullopt;
    const size_t field = bytes.size() - fieldSize;
    const auto mask = isLinkers_.begin() + instruction.address.value;
    const bool isRelocated = std::any_of(mask, mask + bytes.size(), std::identity{});
    return isRelocated || instruction.immediate ? std::nullopt : std::optional(field);
  }

  bool takeBytes(const Instruction& instruction, Bytes bytes) {
    if (rest_.bytes.size() < bytes.size()) return false;
    const std::optional<size_t> field = resolvedField(instruction, bytes);
    for (size_t at = 0; at < field.value_or(bytes.size()); ++at)
      if (bytes[at] != rest_.bytes[at] && !isLinkers_[instruction.address.value + at]) return false;
    if (field) {
      const auto distance =
          static_cast<int32_t>(llvm::support::endian::read32le(&rest_.bytes[*field]));
      const uint64_t end = instruction.end().value;
      result_.links[end] = {end + instruction.memory->displacement,
                            rest_.start + bytes.size() + distance};
    }
    advance(bytes.size());
    return true;
  }

  /// The walk goes on, as one changed number is the most common difference.
  void takeOther(const Instruction& ours) {
    noteDifference(1);
    const std::vector<Instruction> next = decoder_.decode(
        rest_.bytes.first(std::min(rest_.bytes.size(), longestInstruction)), {rest_.start});
    if (next.empty()) return;
    const Instruction& theirs = next.front();
    result_.differsInShape |=
        !ours.immediate || !theirs.immediate || ours.immediate == theirs.immediate;
    if (theirs.immediate && ours.immediate != theirs.immediate)
      result_.numbers.push_back({ours.immediate.value_or(0), *theirs.immediate});
    else if (ours.memory && theirs.memory && ours.memory->base != Gpr::Rip)
      result_.numbers.push_back({ours.memory->displacement, theirs.memory->displacement});
    advance(theirs.size);
  }

  CodeSpan ours_;
  const std::vector<bool>& isLinkers_;
  CodeSpan rest_;
  const Decoder& decoder_;
  Alignment result_;
};

} // namespace

size_t paddingAt(Bytes code) {
  size_t size = 0;
  while (const size_t nop = nopAt(code.subspan(size))) size += nop;
  return size;
}

Alignment alignFunctions(CodeSpan ours, const std::vector<bool>& isLinkers, CodeSpan theirs,
                         const Decoder& decoder) {
  return Walk(ours, isLinkers, theirs, decoder).run();
}

} // namespace breakpath::debugger
