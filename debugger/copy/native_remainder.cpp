#include "debugger/copy/native_remainder.h"

#include "debugger/binary/machine_code.h"
#include "support/error.h"
#include "support/files.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Endian.h>

#include <fmt/core.h>

namespace breakpath::debugger {
namespace {

namespace fs = std::filesystem;
using llvm::support::endian::read32le;
using llvm::support::endian::read64le;

constexpr const char* absolute64 = "R_X86_64_64";
constexpr uint64_t fieldSize = 4;

/// What the linker, the start files and the static part of glibc put into every module.
bool isFromToolchain(std::string_view name) {
  constexpr std::string_view names[] = {"_start",
                                        "_init",
                                        "_fini",
                                        "_end",
                                        "_edata",
                                        "_etext",
                                        "end",
                                        "edata",
                                        "etext",
                                        "data_start",
                                        "_IO_stdin_used",
                                        "_GLOBAL_OFFSET_TABLE_",
                                        "_DYNAMIC",
                                        "_dl_relocate_static_pie",
                                        "atexit",
                                        "at_quick_exit",
                                        "pthread_atfork",
                                        "frame_dummy",
                                        "__do_global_dtors_aux",
                                        "__dso_handle"};
  return llvm::is_contained(names, name) || name.starts_with("DW.ref.");
}

[[noreturn]] void refuse(std::string_view name, const char* why) {
  throw UserError(fmt::format("`{}`, which has to stay native, {}", name, why), "");
}

std::string quoted(std::string_view name) {
  if (name.find_first_of("\"\\\n") != std::string_view::npos) refuse(name, "has an unusual name");
  return fmt::format("\"{}\"", name);
}

} // namespace

NativeRemainder::NativeRemainder(const LinkedModule& module, const std::set<size_t>& rebuilt,
                                 const std::vector<ObjectFile>& objects, bool takesReservedNames)
    : module_(module), rebuilt_(rebuilt) {
  std::set<std::string_view> strong, weak, wanted{"main"};
  for (const ObjectFile& object : objects)
    for (const ObjectFile::Symbol& symbol : object.symbols)
      if (!symbol.isLocal)
        (!symbol.isDefined ? wanted : symbol.isWeak ? weak : strong).insert(symbol.name);
  for (const auto& [version, names] : module.link.exports)
    wanted.insert(names.begin(), names.end());

  for (const Symbol& symbol : module.file.symbols()) {
    const bool isNamed =
        wanted.contains(symbol.name) || strong.contains(symbol.name) || weak.contains(symbol.name);
    const bool isExternal =
        symbol.isExternal || (isNamed && module.external(symbol.name) == &symbol);
    if (!isExternal || isFromToolchain(symbol.name)) continue;
    const auto copied = module.link.relocations.find(symbol.address);
    const bool overridesWeak = !symbol.isWeak && !symbol.isLocal && symbol.kind == Symbol::Code &&
                               !isRebuilt(symbol.address);
    if (strong.contains(symbol.name) || (weak.contains(symbol.name) && !overridesWeak) ||
        (copied != module.link.relocations.end() &&
         copied->second.kind == LinkInfo::Relocation::Copy && symbol.size > 0)) {
      if (symbol.kind != Symbol::ThreadLocal) replaced_[symbol.address] = &symbol;
    } else if (!isRebuilt(symbol.address) &&
               (!symbol.name.starts_with("__") || (takesReservedNames && symbol.size > 0))) {
      kept_[symbol.name] = &symbol;
      if (wanted.contains(symbol.name) || weak.contains(symbol.name)) used_.insert(symbol.name);
    }
  }
  findConstructors();
}

bool NativeRemainder::isRebuilt(uint64_t address) const {
  const std::optional<size_t> unit = module_.unitAt(address);
  return unit && rebuilt_.contains(*unit);
}

void NativeRemainder::findConstructors() {
  for (const Section& section : module_.file.sections()) {
    if (section.name != ".init_array" && section.name != ".fini_array") continue;
    for (uint64_t at = 0; at + sizeof(uint64_t) <= section.bytes.size(); at += sizeof(uint64_t)) {
      uint64_t address = read64le(&section.bytes[at]);
      if (const auto found = module_.link.relocations.find(section.address + at);
          found != module_.link.relocations.end()) {
        const Symbol* named = module_.external(found->second.symbol);
        address = found->second.addend + (named ? named->address : 0);
      }
      const Symbol* function = module_.file.symbolAt(address);
      if (function && !isFromToolchain(function->name) && !isRebuilt(address))
        constructors_.emplace_back(section.name, address);
    }
  }
}

std::vector<std::string> NativeRemainder::functionsWithoutDebugInfo() const {
  std::vector<std::string> names;
  for (const std::string_view name : used_)
    if (const Symbol* symbol = kept_.at(name);
        symbol->kind == Symbol::Code && !module_.unitAt(symbol->address))
      names.emplace_back(name);
  return names;
}

/// Nothing if what lies at `target` stays there.
std::optional<NativeRemainder::Fixup> NativeRemainder::fixupFor(const char* type, uint64_t target,
                                                                int64_t bias) const {
  const auto after = replaced_.upper_bound(target);
  if (after == replaced_.begin()) return std::nullopt;
  const Symbol& symbol = *std::prev(after)->second;
  const uint64_t offset = target - symbol.address;
  if (offset != 0 && (symbol.kind == Symbol::Code || offset >= symbol.size)) return std::nullopt;
  return Fixup{type, symbol.name, static_cast<int64_t>(offset) + bias};
}

void NativeRemainder::relocateData(Fixups& fixups) const {
  // A program that is not position-independent marks none of its pointers.
  for (const Section& section : module_.file.sections())
    if (!module_.link.isPositionIndependent &&
        (section.name.starts_with(".data") || section.name == ".rodata"))
      for (uint64_t at = -section.address % sizeof(uint64_t);
           at + sizeof(uint64_t) <= section.bytes.size(); at += sizeof(uint64_t))
        if (const auto fixup = fixupFor(absolute64, read64le(&section.bytes[at]), 0))
          fixups[section.address + at] = *fixup;

  for (const auto& [address, each] : module_.link.relocations) {
    if (each.kind == LinkInfo::Relocation::Resolved)
      refuse(module_.file.path().filename().native(), "has functions that the loader chooses");
    if (each.kind != LinkInfo::Relocation::Pointer) continue;
    const Fixup same{absolute64, each.symbol, each.addend};
    fixups[address] =
        each.symbol.empty() ? fixupFor(absolute64, each.addend, 0).value_or(same) : same;
  }
}

void NativeRemainder::relocateCode(const Symbol& function, uint64_t end, const Decoder& decoder,
                                   Fixups& fixups) const {
  constexpr int64_t stackGuard = 0x28;
  std::span<const uint8_t> code = module_.file.bytesAt(function.address);
  code = code.first(std::min<uint64_t>(code.size(), end - function.address));
  for (const Instruction& each : decoder.decode(code, {function.address})) {
    const std::optional<uint64_t> operand = fixedOperand(each);
    const auto slot = module_.link.relocations.find(operand.value_or(0));
    if ((each.memory && each.memory->threadLocal && each.memory->displacement != stackGuard) ||
        (slot != module_.link.relocations.end() &&
         slot->second.kind == LinkInfo::Relocation::ThreadLocal))
      refuse(function.name, "uses a thread-local variable");

    const auto redirect = [&](const char* type, uint64_t target, uint64_t base) {
      for (uint64_t at = each.address.value + 1; at + fieldSize <= each.end().value; ++at)
        if (read32le(&code[at - function.address]) == static_cast<uint32_t>(target - base)) {
          if (const auto fixup = fixupFor(type, target, base ? at - base : 0)) fixups[at] = *fixup;
          return;
        }
    };
    const bool isRelative = each.memory && each.memory->base == Gpr::Rip;
    if (each.target) redirect("R_X86_64_PLT32", each.target->value, each.end().value);
    if (isRelative) redirect("R_X86_64_PC32", *operand, each.end().value);
    if (module_.link.isPositionIndependent) continue;
    if (each.memory && !isRelative) redirect("R_X86_64_32S", each.memory->displacement, 0);
    if (each.immediate) redirect("R_X86_64_32S", *each.immediate, 0);
  }
}

NativeRemainder::Fixups NativeRemainder::findFixups() const {
  for (const std::string_view name : used_)
    if (kept_.at(name)->kind == Symbol::ThreadLocal) refuse(name, "is thread-local");
  Fixups fixups;
  relocateData(fixups);
  const Decoder decoder;
  const std::span<const Symbol> symbols = module_.file.symbols();
  for (auto symbol = symbols.begin(); symbol != symbols.end(); ++symbol) {
    const Section* section = module_.file.sectionAt(symbol->address);
    const bool isLastName = symbol + 1 == symbols.end() || symbol[1].address != symbol->address;
    if (!isLastName || symbol->kind != Symbol::Code || !section ||
        !section->name.starts_with(".text") || isRebuilt(symbol->address) ||
        replaced_.contains(symbol->address))
      continue;
    // A label in assembly has no size.
    const uint64_t next = symbol + 1 == symbols.end() ? UINT64_MAX : symbol[1].address;
    relocateCode(*symbol, symbol->size > 0 ? symbol->address + symbol->size : next, decoder,
                 fixups);
  }
  return fixups;
}

std::string NativeRemainder::expressionFor(uint64_t address) const {
  const std::vector<LinkInfo::Segment>& segments = module_.link.segments;
  size_t index = 0;
  while (index + 1 < segments.size() && segments[index + 1].address <= address) ++index;
  return fmt::format(".Lsegment{}{:+}", index,
                     static_cast<int64_t>(address - segments[index].address));
}

std::string NativeRemainder::assembly(const fs::path& folder) const {
  const Fixups fixups = findFixups();
  std::string text = ".file \"native\"\n";
  for (const auto& [index, segment] : llvm::enumerate(module_.link.segments)) {
    std::string bytes(segment.bytes);
    std::string relocations;
    for (auto each = fixups.lower_bound(segment.address);
         each != fixups.lower_bound(segment.address + bytes.size()); ++each) {
      const auto& [address, fixup] = *each;
      const uint64_t offset = address - segment.address;
      const size_t size = std::min<size_t>(fixup.type == absolute64 ? sizeof(uint64_t) : fieldSize,
                                           bytes.size() - offset);
      bytes.replace(offset, size, size, '\0');
      // What only the replaced code used may be defined nowhere.
      if (!fixup.symbol.empty() && !kept_.contains(fixup.symbol))
        relocations += fmt::format(".weak {}\n", quoted(fixup.symbol));
      relocations += fmt::format(".reloc .Lsegment{}+{}, {}, {}\n", index, offset, fixup.type,
                                 fixup.symbol.empty()
                                     ? expressionFor(fixup.addend)
                                     : fmt::format("{}{:+}", quoted(fixup.symbol), fixup.addend));
    }
    writeFile(folder / fmt::format("segment{}", index), bytes);
    text += fmt::format(".section .native{0},\"a{1}\",@progbits\n.Lsegment{0}:\n.incbin "
                        "\"segment{0}\"\n.fill {2}\n{3}",
                        index,
                        segment.isExecutable ? "x"
                        : segment.isWritable ? "w"
                                             : "",
                        segment.size - bytes.size(), relocations);
  }
  for (const auto& [name, symbol] : kept_)
    if (symbol->kind != Symbol::ThreadLocal)
      text += fmt::format(".globl {0}\n.set {0}, {1}\n.type {0}, @{2}\n.size {0}, {3}\n",
                          quoted(name), expressionFor(symbol->address),
                          symbol->kind == Symbol::Code ? "function" : "object", symbol->size);
  // Exceptions pass through the old code by its old tables.
  if (const Section* frames = module_.file.section(".eh_frame");
      frames && llvm::is_contained(module_.link.needed, "libgcc_s.so.1"))
    text += fmt::format(".text\n.Lregister:\nlea {}(%rip), %rdi\nlea .Lframes(%rip), %rsi\njmp "
                        "__register_frame_info@PLT\n"
                        ".bss\n.balign 16\n.Lframes: .zero 128\n.section "
                        ".init_array,\"aw\"\n.balign 8\n.quad .Lregister\n",
                        expressionFor(frames->address));
  for (const auto& [section, address] : constructors_)
    text +=
        fmt::format(".section {},\"aw\"\n.balign 8\n.quad {}\n", section, expressionFor(address));
  return text + ".section .note.GNU-stack,\"\",@progbits\n";
}

std::vector<std::string> NativeRemainder::write(const fs::path& folder) const {
  writeFile(folder / "native.s", assembly(folder));
  // Fixed addresses stay as they are, and the new code goes below them.
  const bool moves = module_.link.isPositionIndependent;
  std::string script =
      fmt::format("SECTIONS {{\n  HIDDEN(__native_base = {});\n", moves ? "ALIGN(0x1000)" : "0");
  for (const auto& [index, segment] : llvm::enumerate(module_.link.segments))
    script += fmt::format("  .native{0} __native_base + {1:#x} : {{ KEEP(*(.native{0})) }}\n",
                          index, segment.address);
  writeFile(folder / "native.ld", script + "} INSERT AFTER .bss;\n");
  std::vector<std::string> arguments{"native.s", "-Wl,-T,native.ld"};
  if (!moves) arguments.emplace_back("-Wl,-Ttext-segment=0x20000");
  return arguments;
}

} // namespace breakpath::debugger
