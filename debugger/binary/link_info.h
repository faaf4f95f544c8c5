// What the linker left in a program or a shared library for the loader.
#pragma once

#include "debugger/binary/elf_file.h"

namespace breakpath::debugger {

struct LinkInfo {
  struct Segment {
    uint64_t address = 0;
    /// Zeros follow `bytes` up to this.
    uint64_t size = 0;
    std::string_view bytes;
    uint64_t alignment = 1;
    bool isWritable = false;
    bool isExecutable = false;
  };

  /// What the loader writes at one address.
  struct Relocation {
    enum Kind : uint8_t { Pointer, Copy, Resolved, ThreadLocal };
    Kind kind = Pointer;
    /// If empty, the addend is an address of this module.
    std::string_view symbol;
    int64_t addend = 0;
  };

  /// `file` must outlive it. Throws UserError if that is damaged.
  explicit LinkInfo(const ElfFile& file);

  bool isPositionIndependent = false;
  bool hasExecutableStack = false;
  /// Its references to its own definitions cannot be interposed.
  bool isSymbolic = false;
  std::vector<Segment> segments;
  /// What each thread's variables start as.
  Segment threadLocals;
  std::map<uint64_t, Relocation> relocations;
  std::vector<std::string> needed;
  /// Of RPATH or RUNPATH, with $ORIGIN replaced.
  std::vector<std::string> searchPath;
  /// The names that other modules can bind to, by version. Most have the version "".
  std::map<std::string, std::vector<std::string_view>> exports;
};

} // namespace breakpath::debugger
