// What an ELF file says without its debug info: sections, symbols and the loader's relocations.
// Addresses are those of the file, before any bias.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace llvm {
class MemoryBuffer;
}

namespace breakpath::debugger {

inline std::string_view asText(std::span<const uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

struct Section {
  std::string_view name;
  uint64_t address = 0;
  std::span<const uint8_t> bytes;
  bool isLoaded = false;
};

struct Symbol {
  enum Kind : uint8_t { Code, Resolver, Data, ThreadLocal };
  std::string_view name;
  uint64_t address = 0;
  uint64_t size = 0;
  Kind kind = Code;
  bool isLocal = false;
  /// Other modules bind to it: it is in the dynamic table, and is its name's default version.
  bool isExported = false;
  /// Of a local one: its source file, as the compiler named it.
  std::string_view unit;
  /// Another definition may take its place.
  bool isWeak = false;
  /// Other units of its module can name it, although the linker may have made it local.
  bool isExternal = false;
};

/// A symbol that another module defines.
struct Import {
  /// In a program that is not position-independent, the PLT entry that stands for the function.
  uint64_t canonicalAddress = 0;
  /// A word that holds the symbol's address once the module is loaded, or zero.
  uint64_t pointerSlot = 0;
  /// A word that holds it after the first call at the latest, or zero.
  uint64_t jumpSlot = 0;
};

class ElfFile {
public:
  enum Kind : uint8_t { Executable, StaticExecutable, SharedLibrary, Object, Foreign, Other };

  /// Throws UserError if the file cannot be read or is damaged.
  explicit ElfFile(const std::filesystem::path& path);
  ~ElfFile();

  const std::filesystem::path& path() const { return path_; }
  Kind kind() const { return kind_; }
  std::string_view contents() const;
  /// From the lowest loaded address to past the highest.
  std::pair<uint64_t, uint64_t> extent() const { return extent_; }

  const Section* section(std::string_view name) const;
  std::span<const Section> sections() const { return sections_; }
  const Section* sectionAt(uint64_t address) const;
  /// From `address` to the end of its section. Empty if the file has no bytes there.
  std::span<const uint8_t> bytesAt(uint64_t address) const;

  std::span<const Symbol> symbols() const { return symbols_; }
  /// The definition that is visible outside its unit, or else the only one.
  const Symbol* symbol(std::string_view name) const;
  /// The function or object that holds `address`.
  const Symbol* symbolAt(uint64_t address) const;
  /// All names of what starts at `address`.
  std::span<const Symbol> symbolsAt(uint64_t address) const;
  /// Takes over the symbols of the file's separate debug file, which must outlive it.
  void addSymbolsOf(const ElfFile& other);

  /// A shared library that was made a part of the program, at its own addresses plus `shift`.
  struct Part {
    const ElfFile* file = nullptr;
    uint64_t shift = 0;
  };
  /// Takes over its sections, symbols and GOT, and gives its shift. It must outlive this file.
  uint64_t addPart(const ElfFile& library);
  const std::vector<Part>& parts() const { return parts_; }
  /// Null for an address of the program itself.
  const Part* partAt(uint64_t address) const;

  /// The names of the shared libraries that a program needs.
  const std::vector<std::string_view>& libraries() const { return libraries_; }
  const Import* import(std::string_view name) const;
  /// The import whose entry in the GOT is at `address`, or empty.
  std::string_view importAt(uint64_t address) const;

private:
  friend class ElfReader;
  void indexSymbols();

  std::filesystem::path path_;
  std::unique_ptr<llvm::MemoryBuffer> buffer_;
  Kind kind_ = Other;
  std::pair<uint64_t, uint64_t> extent_{~uint64_t{0}, 0};
  std::vector<Section> sections_;
  /// By address.
  std::vector<Symbol> symbols_;
  std::unordered_map<std::string_view, const Symbol*> byName_;
  std::vector<std::string_view> libraries_;
  std::unordered_map<std::string_view, Import> imports_;
  std::map<uint64_t, std::string_view> gotEntries_;
  std::vector<Part> parts_;
};

/// The file that holds `binary`'s debug info if that was split off, found by build id or debug link
/// where GDB would look. Null if there is none, or if it belongs to another build.
std::unique_ptr<ElfFile> findDebugFile(const ElfFile& binary);

} // namespace breakpath::debugger
