#include "debugger/binary/elf_file.h"

#include "support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/CRC.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>

namespace breakpath::debugger {

namespace elf = llvm::ELF;
namespace fs = std::filesystem;

constexpr uint64_t partSpacing = uint64_t{1} << 40;

class ElfReader {
public:
  explicit ElfReader(ElfFile& file)
      : file_(file), elf_(take(Elf::create(file.buffer_->getBuffer()))) {}

  void read() {
    file_.kind_ = readKind();
    if (file_.kind_ == ElfFile::Foreign || file_.kind_ == ElfFile::Object) return;
    const auto headers = take(elf_.sections());
    for (const Header& header : headers) {
      readSection(header);
      if (header.sh_type == elf::SHT_GNU_versym)
        versions_ = take(elf_.getSectionContentsAsArray<Elf::Elf_Versym>(header));
    }
    for (const Header& header : headers) {
      if (header.sh_type == elf::SHT_SYMTAB || header.sh_type == elf::SHT_DYNSYM)
        readSymbols(header);
      if (header.sh_type == elf::SHT_RELA && (header.sh_flags & elf::SHF_ALLOC))
        readRelocations(header);
      if (header.sh_type == elf::SHT_DYNAMIC && file_.kind_ == ElfFile::Executable)
        readLibraries(header);
    }
  }

private:
  using Elf = llvm::object::ELF64LEFile;
  using Header = Elf::Elf_Shdr;

  template <typename Value>
  Value take(llvm::Expected<Value> value) const {
    if (value) return std::move(*value);
    throw UserError(file_.path_.string() + " is damaged: " + toString(value.takeError()),
                    "build it again");
  }

  ElfFile::Kind readKind() {
    const auto& header = elf_.getHeader();
    if (header.getFileClass() != elf::ELFCLASS64 || header.e_machine != elf::EM_X86_64)
      return ElfFile::Foreign;
    if (header.e_type == elf::ET_REL) return ElfFile::Object;
    if (header.e_type != elf::ET_EXEC && header.e_type != elf::ET_DYN) return ElfFile::Other;
    bool hasLoader = false;
    for (const auto& segment : take(elf_.program_headers())) {
      hasLoader |= segment.p_type == elf::PT_INTERP;
      if (segment.p_type != elf::PT_LOAD) continue;
      auto& [low, high] = file_.extent_;
      low = std::min<uint64_t>(low, segment.p_vaddr);
      high = std::max<uint64_t>(high, segment.p_vaddr + segment.p_memsz);
    }
    if (header.e_type == elf::ET_DYN && !isProgram(hasLoader)) return ElfFile::SharedLibrary;
    return hasLoader ? ElfFile::Executable : ElfFile::StaticExecutable;
  }

  /// A library may name a loader too, as libc does, and older linkers do not mark a PIE.
  bool isProgram(bool hasLoader) const {
    auto entries = elf_.dynamicEntries();
    if (!entries) {
      consumeError(entries.takeError());
      return hasLoader;
    }
    bool hasLibraryName = false;
    for (const auto& entry : *entries) {
      if (entry.d_tag == elf::DT_FLAGS_1 && (entry.getVal() & elf::DF_1_PIE)) return true;
      hasLibraryName |= entry.d_tag == elf::DT_SONAME;
    }
    return hasLoader && !hasLibraryName;
  }

  void readSection(const Header& header) {
    if (header.sh_type == elf::SHT_NOBITS || header.sh_type == elf::SHT_NULL) return;
    const auto bytes = take(elf_.getSectionContents(header));
    file_.sections_.push_back({take(elf_.getSectionName(header)),
                               header.sh_addr,
                               {bytes.data(), bytes.size()},
                               (header.sh_flags & elf::SHF_ALLOC) != 0});
  }

  static Symbol::Kind kindOf(unsigned type) {
    switch (type) {
    case elf::STT_GNU_IFUNC: return Symbol::Resolver;
    case elf::STT_OBJECT: return Symbol::Data;
    case elf::STT_TLS: return Symbol::ThreadLocal;
    default: return Symbol::Code;
    }
  }

  void readSymbols(const Header& table) {
    const bool isDynamic = table.sh_type == elf::SHT_DYNSYM;
    const llvm::StringRef names = take(elf_.getStringTableForSymtab(table));
    const auto symbols = take(elf_.symbols(&table));
    std::string_view unit;
    for (size_t index = 0; index < symbols.size(); ++index) {
      const auto& symbol = symbols[index];
      const std::string_view name = take(symbol.getName(names)).split('@').first;
      if (symbol.getType() == elf::STT_FILE) unit = take(symbol.getName(names));
      if (name.empty() || symbol.getType() == elf::STT_FILE || symbol.isAbsolute()) continue;
      if (symbol.isUndefined()) {
        if (isDynamic) file_.imports_[name].canonicalAddress = symbol.st_value;
        continue;
      }
      const bool isOldVersion =
          index < versions_.size() && (versions_[index].vs_index & elf::VERSYM_HIDDEN);
      const bool isLocal = symbol.getBinding() == elf::STB_LOCAL;
      // GNU ld lists what it made local under no file, and the other linkers keep its visibility.
      const bool isExternal =
          !isLocal || unit.empty() || symbol.getVisibility() != elf::STV_DEFAULT;
      file_.symbols_.push_back({name, symbol.st_value, symbol.st_size, kindOf(symbol.getType()),
                                isLocal, isDynamic && !isOldVersion, unit,
                                !isLocal && symbol.getBinding() != elf::STB_GLOBAL, isExternal});
    }
  }

  void readLibraries(const Header& header) {
    const llvm::StringRef names = take(elf_.getStringTable(*take(elf_.getSection(header.sh_link))));
    for (const auto& entry : take(elf_.getSectionContentsAsArray<Elf::Elf_Dyn>(header)))
      if (entry.d_tag == elf::DT_NEEDED && entry.getVal() < names.size())
        file_.libraries_.emplace_back(names.data() + entry.getVal());
  }

  void readRelocations(const Header& header) {
    const Header* table = take(elf_.getSection(header.sh_link));
    if (table->sh_type != elf::SHT_DYNSYM) return;
    const llvm::StringRef names = take(elf_.getStringTableForSymtab(*table));
    for (const auto& relocation : take(elf_.relas(header))) {
      const auto* symbol = take(elf_.getRelocationSymbol(relocation, table));
      if (!symbol || relocation.r_addend != 0) continue;
      const std::string_view name = take(symbol->getName(names));
      const uint32_t type = relocation.getType(false);
      // A library reaches even its own functions through the GOT.
      if (type == elf::R_X86_64_JUMP_SLOT || type == elf::R_X86_64_GLOB_DAT)
        file_.gotEntries_[relocation.r_offset] = name;
      if (!symbol->isUndefined()) continue;
      Import& import = file_.imports_[name];
      if (type == elf::R_X86_64_JUMP_SLOT) import.jumpSlot = relocation.r_offset;
      if (type == elf::R_X86_64_GLOB_DAT || (type == elf::R_X86_64_64 && !import.pointerSlot))
        import.pointerSlot = relocation.r_offset;
    }
  }

  ElfFile& file_;
  Elf elf_;
  llvm::ArrayRef<Elf::Elf_Versym> versions_;
};

ElfFile::ElfFile(const fs::path& path) : path_(path) {
  auto buffer = llvm::MemoryBuffer::getFile(path.string(), false, false);
  if (!buffer)
    throw UserError("cannot read " + path.string() + ": " + buffer.getError().message(),
                    "check the path and its permissions");
  buffer_ = std::move(*buffer);
  if (!contents().starts_with(elf::ElfMagic)) return;
  ElfReader(*this).read();
  indexSymbols();
}

ElfFile::~ElfFile() = default;

std::string_view ElfFile::contents() const { return buffer_->getBuffer(); }

const Section* ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found == sections_.end() ? nullptr : &*found;
}

const Section* ElfFile::sectionAt(uint64_t address) const {
  for (const Section& section : sections_)
    if (section.isLoaded && address - section.address < section.bytes.size()) return &section;
  return nullptr;
}

std::span<const uint8_t> ElfFile::bytesAt(uint64_t address) const {
  const Section* holder = sectionAt(address);
  return holder ? holder->bytes.subspan(address - holder->address) : std::span<const uint8_t>{};
}

void ElfFile::indexSymbols() {
  // Of the names at one address the last is shown, so that is the public and plain one.
  std::ranges::sort(symbols_, {}, [](const Symbol& symbol) {
    return std::tuple(symbol.address, symbol.size != 0, !symbol.isLocal,
                      !symbol.name.starts_with('_'), -symbol.name.size(), symbol.name);
  });
  byName_.clear();
  for (const Symbol& symbol : symbols_) {
    const auto [entry, isNew] = byName_.emplace(symbol.name, &symbol);
    const Symbol*& best = entry->second;
    if (isNew || (best && best->isExported)) continue;
    if (!symbol.isLocal)
      best = &symbol;
    else if (best && best->isLocal && best->address != symbol.address)
      best = nullptr;
  }
}

const Symbol* ElfFile::symbol(std::string_view name) const {
  const auto found = byName_.find(name);
  return found == byName_.end() ? nullptr : found->second;
}

const Symbol* ElfFile::symbolAt(uint64_t address) const {
  auto symbol = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
  while (symbol != symbols_.begin()) {
    --symbol;
    if (symbol->kind == Symbol::ThreadLocal) continue;
    if (symbol->size != 0 || symbol->address == address)
      return address - symbol->address < std::max<uint64_t>(symbol->size, 1) ? &*symbol : nullptr;
  }
  return nullptr;
}

std::span<const Symbol> ElfFile::symbolsAt(uint64_t address) const {
  return std::ranges::equal_range(symbols_, address, {}, &Symbol::address);
}

void ElfFile::addSymbolsOf(const ElfFile& other) {
  symbols_.insert(symbols_.end(), other.symbols_.begin(), other.symbols_.end());
  indexSymbols();
}

uint64_t ElfFile::addPart(const ElfFile& library) {
  const uint64_t shift = (parts_.size() + 1) * partSpacing;
  parts_.push_back({&library, shift});
  for (Section section : library.sections_) {
    section.address += shift;
    if (section.isLoaded) sections_.push_back(section);
  }
  for (Symbol symbol : library.symbols_) {
    symbol.address += shift;
    symbols_.push_back(symbol);
  }
  for (const auto& [address, name] : library.gotEntries_) gotEntries_[address + shift] = name;
  for (const auto& [name, import] : library.imports_) {
    Import& known = imports_[name];
    if (!known.pointerSlot && import.pointerSlot) known.pointerSlot = import.pointerSlot + shift;
  }
  indexSymbols();
  return shift;
}

const ElfFile::Part* ElfFile::partAt(uint64_t address) const {
  const uint64_t index = address / partSpacing - 1;
  return index < parts_.size() ? &parts_[index] : nullptr;
}

const Import* ElfFile::import(std::string_view name) const {
  const auto found = imports_.find(name);
  return found == imports_.end() ? nullptr : &found->second;
}

std::string_view ElfFile::importAt(uint64_t address) const {
  const auto found = gotEntries_.find(address);
  return found == gotEntries_.end() ? std::string_view{} : found->second;
}

namespace {

std::string buildIdOf(const ElfFile& file) {
  constexpr size_t noteHeaderSize = 16;
  const Section* note = file.section(".note.gnu.build-id");
  if (!note || note->bytes.size() <= noteHeaderSize + 1) return {};
  const auto id = note->bytes.subspan(noteHeaderSize);
  return llvm::toHex(llvm::ArrayRef(id.data(), id.size()), true);
}

std::unique_ptr<ElfFile> openIfPresent(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) ? std::make_unique<ElfFile>(path) : nullptr;
}

} // namespace

std::unique_ptr<ElfFile> findDebugFile(const ElfFile& binary) {
  const fs::path folder = fs::canonical(binary.path()).parent_path();
  const fs::path systemFolder = "/usr/lib/debug";
  const std::array roots{folder, folder / ".debug", systemFolder / folder.relative_path(),
                         systemFolder};
  if (const std::string id = buildIdOf(binary); !id.empty())
    for (const fs::path& root : roots) {
      auto file = openIfPresent(root / ".build-id" / id.substr(0, 2) / (id.substr(2) + ".debug"));
      if (file && buildIdOf(*file) == id) return file;
    }

  // A file name, padding, and the CRC of that file.
  const Section* link = binary.section(".gnu_debuglink");
  if (!link || link->bytes.size() < 8) return nullptr;
  const std::string name(link->bytes.begin(), std::ranges::find(link->bytes, 0));
  const uint32_t checksum = llvm::support::endian::read32le(link->bytes.last(4).data());
  for (const fs::path& root : roots) {
    auto file = openIfPresent(root / name);
    if (file && llvm::crc32(llvm::arrayRefFromStringRef(file->contents())) == checksum) return file;
  }
  return nullptr;
}

} // namespace breakpath::debugger
