#include "debugger/proof/relocations.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <cstring>

namespace breakpath::debugger {
namespace {

using namespace llvm::ELF;
using Relocation = ObjectFile::Relocation;

/// Bytes before and from the relocation's offset, as the psABI's optimisations have them.
std::pair<uint64_t, uint64_t> reachOf(uint32_t type) {
  switch (type) {
  case R_X86_64_NONE: return {0, 0};
  case R_X86_64_64:
  case R_X86_64_PC64:
  case R_X86_64_DTPOFF64: return {0, 8};
  case R_X86_64_GOTPCRELX:
  case R_X86_64_GOTPCREL: return {2, 4};
  case R_X86_64_REX_GOTPCRELX:
  case R_X86_64_GOTTPOFF:
  case R_X86_64_GOTPC32_TLSDESC: return {3, 4};
  case R_X86_64_TLSGD: return {4, 12};
  case R_X86_64_TLSLD: return {3, 9};
  case R_X86_64_TLSDESC_CALL: return {0, 2};
  default: return {0, 4};
  }
}

template <typename Number>
Number load(const LinkedModule& module, uint64_t address) {
  Number number = 0;
  if (const auto bytes = module.file.bytesAt(address); bytes.size() >= sizeof number)
    std::memcpy(&number, bytes.data(), sizeof number);
  return number;
}

/// What the word at `address` points `addend` bytes into, once the module is loaded.
std::optional<Referent> pointerAt(const LinkedModule& module, uint64_t address, int64_t addend) {
  const auto found = module.link.relocations.find(address);
  if (found == module.link.relocations.end())
    return Referent{load<uint64_t>(module, address) - addend};
  const LinkInfo::Relocation& dynamic = found->second;
  if (dynamic.symbol.empty()) return Referent{static_cast<uint64_t>(dynamic.addend - addend)};
  return dynamic.addend == addend ? std::optional(Referent{0, dynamic.symbol}) : std::nullopt;
}

/// The linker turns a load from the GOT into a direct reference where it can.
std::optional<Referent> referentThroughGot(const ObjectFile::Section& section,
                                           const Relocation& relocation, uint64_t address,
                                           const LinkedModule& module) {
  constexpr uint8_t lea = 0x8d, call = 0xe8, jump = 0xe9;
  const int64_t field = load<int32_t>(module, address);
  const uint64_t target = address + field - relocation.addend;
  const auto opcode = load<uint8_t>(module, address - 2);
  const auto operands = load<uint8_t>(module, address - 1);
  if (relocation.offset < 2) return std::nullopt;
  if (opcode == section.bytes[relocation.offset - 2] &&
      operands == section.bytes[relocation.offset - 1])
    return pointerAt(module, target, 0);
  if (opcode == jump) return Referent{address + 3 + load<int32_t>(module, address - 1)};
  return Referent{opcode == lea || operands == call ? target : static_cast<uint64_t>(field)};
}

/// The word that an entry of the PLT jumps through.
std::optional<uint64_t> slotOfStub(const LinkedModule& module, uint64_t address) {
  constexpr uint32_t endbr64 = 0xfa1e0ff3;
  constexpr uint8_t bndPrefix = 0xf2;
  constexpr uint16_t indirectJump = 0x25ff;
  const Section* section = module.file.sectionAt(address);
  if (!section || section->name.find("plt") == std::string_view::npos) return std::nullopt;
  if (load<uint32_t>(module, address) == endbr64) address += sizeof endbr64;
  if (load<uint8_t>(module, address) == bndPrefix) ++address;
  if (load<uint16_t>(module, address) != indirectJump) return std::nullopt;
  return address + 6 + load<int32_t>(module, address + 2);
}

} // namespace

std::vector<bool> bytesOfLinker(const ObjectFile::Section& section) {
  std::vector<bool> mask(section.bytes.size());
  for (const Relocation& relocation : section.relocations) {
    const auto [before, after] = reachOf(relocation.type);
    std::fill(mask.begin() + (relocation.offset - std::min(before, relocation.offset)),
              mask.begin() + std::min<uint64_t>(relocation.offset + after, mask.size()), true);
  }
  return mask;
}

bool isRelative(const Relocation& relocation) {
  return relocation.type == R_X86_64_PC32 || relocation.type == R_X86_64_PLT32;
}

bool isOfThreadLocal(const Relocation& relocation) {
  return (relocation.type >= R_X86_64_DTPMOD64 && relocation.type <= R_X86_64_TPOFF32) ||
         relocation.type == R_X86_64_GOTPC32_TLSDESC || relocation.type == R_X86_64_TLSDESC_CALL;
}

std::optional<Referent> referentOf(const ObjectFile::Section& section, const Relocation& relocation,
                                   uint64_t address, const LinkedModule& module) {
  const int64_t addend = relocation.addend;
  switch (relocation.type) {
  case R_X86_64_64: return pointerAt(module, address, addend);
  case R_X86_64_PC64: return Referent{address + load<uint64_t>(module, address) - addend};
  case R_X86_64_PC32:
  case R_X86_64_PLT32: return Referent{address + load<int32_t>(module, address) - addend};
  case R_X86_64_32:
  case R_X86_64_32S:
    return Referent{static_cast<uint64_t>(load<int32_t>(module, address) - addend)};
  case R_X86_64_GOTPCREL:
  case R_X86_64_GOTPCRELX:
  case R_X86_64_REX_GOTPCRELX: return referentThroughGot(section, relocation, address, module);
  default: return std::nullopt;
  }
}

bool isNamed(const Referent& referent, std::string_view name, const LinkedModule& module) {
  const auto isAt = [&](uint64_t address) {
    return std::ranges::count(module.file.symbolsAt(address), name, &Symbol::name) > 0;
  };
  if (!referent.name.empty()) return referent.name == name;
  if (isAt(referent.address)) return true;
  const std::optional<uint64_t> slot = slotOfStub(module, referent.address);
  const std::optional<Referent> behind = slot ? pointerAt(module, *slot, 0) : std::nullopt;
  return behind && (behind->name.empty() ? isAt(behind->address) : behind->name == name);
}

std::optional<uint64_t> threadLocalOffsetOf(const Relocation& relocation, uint64_t address,
                                            const LinkedModule& module) {
  if (relocation.type != R_X86_64_TPOFF32) return std::nullopt;
  const LinkInfo::Segment& segment = module.link.threadLocals;
  const uint64_t end = llvm::alignTo(segment.address + segment.size, segment.alignment);
  return end - segment.address + load<int32_t>(module, address) - relocation.addend;
}

} // namespace breakpath::debugger
