#include "debugger/process/trampoline.h"

#include <algorithm>
#include <cstring>

namespace breakpath::debugger {
namespace {

/// The low bits of the opcode, which its short and its long form share. `loop` and `jrcxz` have
/// none.
std::optional<uint8_t> conditionOf(std::span<const uint8_t> jump) {
  if (jump.size() == 2 && (jump[0] & 0xf0) == 0x70) return jump[0] & 0xf;
  if (jump.size() == 6 && jump[0] == 0x0f && (jump[1] & 0xf0) == 0x80) return jump[1] & 0xf;
  return std::nullopt;
}

/// It follows a ModRM byte that says "relative to rip".
std::optional<size_t> displacementIn(std::span<const uint8_t> bytes, int32_t displacement) {
  for (size_t at = 2; at + 4 <= bytes.size(); ++at)
    if ((bytes[at - 1] & 0xc7) == 0x05 && std::memcmp(&bytes[at], &displacement, 4) == 0) return at;
  return std::nullopt;
}

} // namespace

Trampoline::Trampoline(Address nearPages)
    : code_(nearPages + runtime::NearPages::trampolines),
      data_(nearPages + runtime::NearPages::data) {}

std::optional<Trampoline> Trampoline::past(Address breakpoint, std::span<const uint8_t> code,
                                           const Decoder& decoder,
                                           const runtime::Description& runtime) {
  return build({breakpoint, 1}, false, code, decoder, runtime);
}

std::optional<Trampoline> Trampoline::counting(Anchor anchor, std::span<const uint8_t> code,
                                               const Decoder& decoder,
                                               const runtime::Description& runtime) {
  if (anchor.room < MachineCode::jumpSize) return std::nullopt;
  return build({anchor.address, MachineCode::jumpSize}, true, code, decoder, runtime);
}

std::optional<Trampoline> Trampoline::build(Anchor anchor, bool counts,
                                            std::span<const uint8_t> code, const Decoder& decoder,
                                            const runtime::Description& runtime) {
  const Address needed = anchor.address + anchor.room;
  std::vector<Instruction> moved = decoder.decode(code, anchor.address);
  std::erase_if(moved, [&](const Instruction& each) { return each.address >= needed; });
  if (moved.empty() || moved.back().end() < needed) return std::nullopt;
  // A call would return into the middle of the jump.
  const auto firstCall = std::ranges::find(moved, Instruction::Call, &Instruction::flow);
  if (firstCall < moved.end() - 1) return std::nullopt;

  for (const uint64_t pages : runtime.nearPages) {
    Trampoline trampoline({pages});
    trampoline.displaced_ = {anchor.address, moved.back().end()};
    if (counts) trampoline.addCounter(anchor.address);
    const bool copied = std::ranges::all_of(moved, [&](const Instruction& each) {
      return trampoline.addCopy(each, code.subspan(each.address - anchor.address, each.size));
    });
    trampoline.positions_.push_back({trampoline.code_.end(), moved.back().end()});
    trampoline.code_.addJump(moved.back().end());
    MachineCode jumpHere(anchor.address);
    jumpHere.addJump(trampoline.code_.start());
    if (copied && trampoline.code_.isValid() && jumpHere.isValid()) return trampoline;
  }
  return std::nullopt;
}

/// Touches neither the flags nor the stack, below which a leaf function keeps its locals.
void Trampoline::addCounter(Address anchor) {
  const auto next = [&](bool borrowsRcx) -> MachineCode& {
    positions_.push_back({code_.end(), anchor, borrowsRcx});
    return code_;
  };
  next(false).addRelative({0x48, 0x89, 0x0d}, savedRcx()); // mov savedRcx, rcx
  next(true).addRelative({0x48, 0x8b, 0x0d}, counter());   // mov rcx, counter
  next(true).add({0x48, 0x8d, 0x49, 0xff});                // lea rcx, [rcx - 1]
  next(true).addRelative({0x48, 0x89, 0x0d}, counter());   // mov counter, rcx
  next(true).add({0xe3, 2});                               // jrcxz arrived
  next(true).add({0xeb, 8});                               // jmp onward
  next(true).addRelative({0x48, 0x8b, 0x0d}, savedRcx());  // arrived: mov rcx, savedRcx
  next(false).add({0xcc});                                 // int3
  arrival_ = code_.end();
  next(true).addRelative({0x48, 0x8b, 0x0d}, savedRcx()); // onward: mov rcx, savedRcx
  counterPositions_ = positions_.size();
}

bool Trampoline::addCopy(const Instruction& instruction, std::span<const uint8_t> bytes) {
  positions_.push_back({code_.end(), instruction.address});
  if (instruction.flow == Instruction::Call) return addCall(instruction, bytes);
  if (!instruction.target) return addRelocated(instruction, bytes);
  if (instruction.flow == Instruction::Jump) {
    code_.addJump(*instruction.target);
    return true;
  }
  const std::optional<uint8_t> condition = conditionOf(bytes);
  if (condition) code_.addRelative({0x0f, uint8_t(0x80 | *condition)}, *instruction.target);
  return condition.has_value();
}

/// Becomes a push of the original return address, and a jump.
bool Trampoline::addCall(const Instruction& call, std::span<const uint8_t> bytes) {
  if (call.memory && call.memory->base == Gpr::Rsp) return false;
  const uint8_t jumpSize = call.target ? MachineCode::jumpSize : call.size;
  code_.add({0xff, 0x35, jumpSize, 0, 0, 0}); // push the word after the jump
  positions_.push_back({.inTrampoline = code_.end(), .inProgram = call.address, .hasPushed = true});
  if (call.target) {
    code_.addJump(*call.target);
  } else {
    // `call` is FF /2 and `jmp` is FF /4.
    std::vector<uint8_t> jump(bytes.begin(), bytes.end());
    const auto opcode = std::ranges::find(jump, 0xff);
    if (jump.end() - opcode < 2 || (opcode[1] & 0x38) != 0x10) return false;
    opcode[1] ^= 0x30;
    if (!addRelocated(call, jump)) return false;
  }
  code_.addNumber(call.end().value, 8);
  return true;
}

bool Trampoline::addRelocated(const Instruction& instruction, std::span<const uint8_t> bytes) {
  if (!instruction.memory || instruction.memory->base != Gpr::Rip) {
    code_.add(bytes);
    return true;
  }
  const int64_t displacement = instruction.memory->displacement;
  const std::optional<size_t> at = displacementIn(bytes, static_cast<int32_t>(displacement));
  if (!at) return false;
  const auto immediate = bytes.subspan(*at + 4);
  code_.add(bytes.first(*at));
  code_.addDistance(instruction.end() + displacement, immediate.size());
  code_.add(immediate);
  return true;
}

Address Trampoline::entryFor(Address pc) const {
  const auto copies = std::span(positions_).subspan(counterPositions_);
  const auto found = std::ranges::find(copies, pc, &Position::inProgram);
  return displaced_.contains(pc) && found != copies.end() ? found->inTrampoline : pc;
}

const Trampoline::Position* Trampoline::positionAt(Address pc) const {
  const auto found = std::ranges::find(positions_, pc, &Position::inTrampoline);
  return found == positions_.end() ? nullptr : &*found;
}

} // namespace breakpath::debugger
