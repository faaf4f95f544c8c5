#include "debugger/binary/object_file.h"

#include "support/error.h"

#include <llvm/Object/ELF.h>

#include <algorithm>

namespace breakpath::debugger {
namespace {

namespace elf = llvm::ELF;
using Elf = llvm::object::ELF64LEFile;

[[noreturn]] void refuse(const std::string& why) {
  throw UserError("the compiler wrote an object file that cannot be read: " + why,
                  "check that it compiles for x86-64 Linux");
}

template <typename Value>
Value take(llvm::Expected<Value> value) {
  if (!value) refuse(toString(value.takeError()));
  return std::move(*value);
}

ObjectFile::Section readSection(const Elf& file, const Elf::Elf_Shdr& header) {
  const auto has = [&](uint64_t flag) { return (header.sh_flags & flag) != 0; };
  ObjectFile::Section section{.name = take(file.getSectionName(header)),
                              .size = header.sh_size,
                              .isLoaded = has(elf::SHF_ALLOC),
                              .isCode = has(elf::SHF_EXECINSTR),
                              .isThreadLocal = has(elf::SHF_TLS),
                              .isInGroup = has(elf::SHF_GROUP),
                              .entrySize = has(elf::SHF_MERGE) ? uint64_t{header.sh_entsize} : 0,
                              .holdsStrings = has(elf::SHF_STRINGS)};
  if (header.sh_type == elf::SHT_NOBITS || header.sh_type == elf::SHT_NULL) return section;
  const auto bytes = take(file.getSectionContents(header));
  section.bytes = {bytes.data(), bytes.size()};
  return section;
}

void readSymbols(const Elf& file, const Elf::Elf_Shdr& table, llvm::ArrayRef<Elf::Elf_Word> indices,
                 ObjectFile& object) {
  const llvm::StringRef names = take(file.getStringTableForSymtab(table));
  const auto symbols = take(file.symbols(&table));
  for (const auto& symbol : symbols) {
    const uint32_t section = take(file.getSectionIndex(symbol, symbols, indices));
    if (section >= object.sections.size()) refuse("a symbol is in no section");
    const bool isLocal = symbol.getBinding() == elf::STB_LOCAL;
    object.symbols.push_back(
        {symbol.getType() == elf::STT_SECTION ? "" : take(symbol.getName(names)).split('@').first,
         section, symbol.st_value, symbol.st_size, symbol.isDefined(), isLocal,
         symbol.isCommon() || (!isLocal && symbol.getBinding() != elf::STB_GLOBAL)});
  }
}

} // namespace

ObjectFile::ObjectFile(std::string_view contents) {
  const Elf file = take(Elf::create(contents));
  if (file.getHeader().e_machine != elf::EM_X86_64) refuse("it is for another machine");
  const auto headers = take(file.sections());
  llvm::ArrayRef<Elf::Elf_Word> indices;
  for (const auto& header : headers) {
    sections.push_back(readSection(file, header));
    if (header.sh_type == elf::SHT_SYMTAB_SHNDX) indices = take(file.getSHNDXTable(header));
  }
  for (const auto& header : headers)
    if (header.sh_type == elf::SHT_SYMTAB) readSymbols(file, header, indices, *this);
  for (const auto& header : headers) {
    if (header.sh_type != elf::SHT_RELA || header.sh_info >= sections.size() ||
        !sections[header.sh_info].isLoaded)
      continue;
    Section& section = sections[header.sh_info];
    for (const auto& each : take(file.relas(header))) {
      if (each.getSymbol(false) >= symbols.size() || each.r_offset >= section.bytes.size())
        refuse("a relocation is out of bounds");
      section.relocations.push_back(
          {each.r_offset, each.getType(false), each.getSymbol(false), each.r_addend});
    }
    std::ranges::sort(section.relocations, {}, &Relocation::offset);
  }
}

} // namespace breakpath::debugger
