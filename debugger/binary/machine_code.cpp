#include "debugger/binary/machine_code.h"

#include <algorithm>
#include <cstring>
#include <set>

namespace breakpath::debugger {

namespace {

constexpr std::string_view endbr64 = "\xf3\x0f\x1e\xfa";

bool isNop(std::string_view bytes) {
  if (bytes == endbr64) return true;
  bytes.remove_prefix(std::min(bytes.find_first_not_of("\x66\x2e"), bytes.size()));
  return bytes == "\x90" || bytes.starts_with("\x0f\x1f");
}

/// Recognises what compilers use at -O0: push, pop, leave, and add, sub, mov or lea into rsp.
bool movesStack(std::span<const uint8_t> bytes) {
  const uint8_t prefix = (bytes[0] & 0xf0) == 0x40 ? bytes[0] : 0;
  if (prefix != 0) bytes = bytes.subspan(1);
  if (bytes.size() < 2) return bytes.empty() || (bytes[0] & 0xf0) == 0x50 || bytes[0] == 0xc9;
  const bool operandIsRsp = (prefix & 0xf9) == 0x48 && (bytes[1] & 0xc7) == 0xc4;
  const bool registerIsRsp = (prefix & 0xfc) == 0x48 && (bytes[1] & 0x38) == 0x20;
  switch (bytes[0]) {
  case 0x01:
  case 0x29:
  case 0x81:
  case 0x83:
  case 0x89: return operandIsRsp;
  case 0x8b:
  case 0x8d: return registerIsRsp;
  default: return false;
  }
}

class JumpLinker {
public:
  JumpLinker(std::vector<Step>& steps, const ElfFile& binary) : steps_(steps), binary_(binary) {}

  void link() {
    std::map<uint32_t, Table> tables;
    bool hasComputedGoto = false;
    for (uint32_t index = 0; index < steps_.size(); ++index) {
      const Step& step = steps_[index];
      if (step.flow != Step::Jump && step.flow != Step::ConditionalJump) continue;
      if (step.target) {
        addJump(index, step.target->value);
      } else if (const auto table = tableOf(index)) {
        tables[index] = *table;
        tableStarts_.insert(table->address);
      } else {
        hasComputedGoto = true;
      }
    }
    for (const auto& [jump, table] : tables) {
      readTable(jump, table);
      hasComputedGoto |= steps_[jump].jumpsTo.empty();
    }
    if (!hasComputedGoto) return;
    for (size_t index = 1; index < steps_.size(); ++index)
      steps_[index].isLabel |= steps_[index].startsRow || steps_[index - 1].isGlue;
  }

private:
  struct Table {
    uint64_t address = 0;
    /// Its entries are 32-bit distances from its start, and not addresses.
    bool isRelative = false;
  };

  bool addJump(uint32_t from, uint64_t address) {
    const auto target = std::ranges::lower_bound(steps_, Address{address}, {}, &Step::address);
    if (target == steps_.end() || target->address.value != address) return false;
    if (target->jumpsFrom.empty() || target->jumpsFrom.back() != from) {
      target->jumpsFrom.push_back(from);
      steps_[from].jumpsTo.push_back(target - steps_.begin());
    }
    target->isLabel = true;
    return true;
  }

  /// A switch's table is named by one of the few instructions before its jump.
  std::optional<Table> tableOf(uint32_t jump) const {
    constexpr uint32_t reach = 6;
    for (uint32_t back = 0; back <= std::min(jump, reach); ++back) {
      const Step& step = steps_[jump - back];
      if (back > 0 && step.flow != Step::Next) break;
      if (!step.memory) continue;
      const auto fixed = fixedOperand(step);
      Table table{static_cast<uint64_t>(step.memory->displacement), false};
      if (fixed && !step.reads)
        table = {*fixed, true};
      else if (step.memory->base || step.memory->scale != 8)
        continue;
      const Section* section = binary_.sectionAt(table.address);
      if (section && section->name == ".rodata") return table;
    }
    return std::nullopt;
  }

  /// Nothing marks a table's end. Reading past it can only add jumps, which costs anchors.
  void readTable(uint32_t jump, Table table) {
    const std::span<const uint8_t> bytes = binary_.bytesAt(table.address);
    const size_t width = table.isRelative ? 4 : 8;
    for (size_t offset = 0; offset + width <= bytes.size(); offset += width) {
      if (offset > 0 && tableStarts_.contains(table.address + offset)) return;
      uint64_t entry = 0;
      std::memcpy(&entry, &bytes[offset], width);
      if (table.isRelative) entry = table.address + static_cast<int32_t>(entry);
      if (!addJump(jump, entry)) return;
    }
  }

  std::vector<Step>& steps_;
  const ElfFile& binary_;
  std::set<uint64_t> tableStarts_;
};

} // namespace

FrameKind frameKindOf(std::span<const uint8_t> function) {
  constexpr std::string_view makeFrame = "\x55\x48\x89\xe5";
  constexpr size_t longestPreamble = 32;
  const std::string_view code = asText(function).substr(0, longestPreamble);
  const size_t at = code.find(makeFrame);
  if (at == std::string_view::npos) return FrameKind::None;
  std::string_view before = code.substr(0, at);
  // push -8(%r10), or the same through r13
  if (before.ends_with("\x41\xff\x72\xf8") || before.ends_with("\x41\xff\x75\xf8"))
    return FrameKind::Realigned;
  if (before.starts_with(endbr64)) before.remove_prefix(endbr64.size());
  const bool onlyPadding = before.find_first_not_of('\x90') == std::string_view::npos;
  return onlyPadding || isNop(before) ? FrameKind::Plain : FrameKind::None;
}

std::optional<uint64_t> fixedOperand(const Instruction& instruction) {
  const auto& memory = instruction.memory;
  if (!memory || memory->index || memory->threadLocal) return std::nullopt;
  if (memory->base == Gpr::Rip) return instruction.end().value + memory->displacement;
  if (memory->base) return std::nullopt;
  return memory->displacement;
}

std::vector<Step> decodeFunction(const DebugFunction& function, const ElfFile& binary,
                                 const Decoder& decoder) {
  const auto bytes = binary.bytesAt(function.begin).first(function.end - function.begin);
  const std::vector<Instruction> instructions = decoder.decode(bytes, {function.begin});
  if (instructions.empty() || instructions.back().end().value != function.end) return {};

  std::vector<Step> steps;
  steps.reserve(instructions.size());
  auto nextRow = function.rows.begin();
  const Row* row = nullptr;
  for (const Instruction& instruction : instructions) {
    const uint64_t address = instruction.address.value;
    while (nextRow != function.rows.end() && nextRow->address <= address) row = &*nextRow++;
    const auto encoding = bytes.subspan(address - function.begin, instruction.size);
    const bool isGlue =
        (instruction.flow == Instruction::Jump && instruction.target) || isNop(asText(encoding));
    steps.push_back(
        {instruction, row, row && row->address == address, isGlue, movesStack(encoding)});
  }
  JumpLinker(steps, binary).link();
  for (const LandingPad& each : function.landingPads)
    if (const auto pad = std::ranges::lower_bound(steps, Address{each.pad}, {}, &Step::address);
        pad != steps.end())
      pad->isLabel = true;
  return steps;
}

} // namespace breakpath::debugger
