// A relocatable ELF file for x86-64, as a compiler wrote it. It has no addresses yet: a place is a
// section and an offset.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace breakpath::debugger {

struct ObjectFile {
  struct Relocation {
    uint64_t offset = 0;
    /// One of R_X86_64_*.
    uint32_t type = 0;
    uint32_t symbol = 0;
    int64_t addend = 0;
  };

  struct Section {
    std::string_view name;
    /// Empty for one that holds only zeros.
    std::span<const uint8_t> bytes;
    uint64_t size = 0;
    bool isLoaded = false;
    bool isCode = false;
    bool isThreadLocal = false;
    /// The linker keeps it from one object only.
    bool isInGroup = false;
    /// Not zero if the linker merges its entries with equal ones: their size, or that of a
    /// character.
    uint64_t entrySize = 0;
    bool holdsStrings = false;
    /// By offset. Only those of loaded sections are read.
    std::vector<Relocation> relocations;
  };

  struct Symbol {
    /// Empty for one that stands for its section.
    std::string_view name;
    /// Zero if it is in none.
    uint32_t section = 0;
    uint64_t offset = 0;
    uint64_t size = 0;
    bool isDefined = false;
    bool isLocal = false;
    bool isWeak = false;
  };

  /// `contents` must outlive it. Throws UserError if they are damaged.
  explicit ObjectFile(std::string_view contents);

  std::vector<Section> sections;
  std::vector<Symbol> symbols;
};

} // namespace breakpath::debugger
