// Undoes the linker's work on one relocation: from the bytes in the binary to what they refer to.
#pragma once

#include "debugger/binary/linked_module.h"
#include "debugger/binary/object_file.h"

namespace breakpath::debugger {

/// What the linker took a relocation's symbol for.
struct Referent {
  uint64_t address = 0;
  /// Instead of an address, if the loader looks it up.
  std::string_view name;
};

/// For each byte of the section, whether a linker may write it. It does so to relocated fields, and
/// to the instructions around some of them.
std::vector<bool> bytesOfLinker(const ObjectFile::Section& section);

bool isRelative(const ObjectFile::Relocation& relocation);
bool isOfThreadLocal(const ObjectFile::Relocation& relocation);

/// Of a relocation of `section` that has come to lie at `address`. Nothing if its kind is unknown.
std::optional<Referent> referentOf(const ObjectFile::Section& section,
                                   const ObjectFile::Relocation& relocation, uint64_t address,
                                   const LinkedModule& module);

/// Whether the referent is what has that name, or its entry in the PLT.
bool isNamed(const Referent& referent, std::string_view name, const LinkedModule& module);

/// The offset of a thread-local variable in its segment, if the instruction holds that.
std::optional<uint64_t> threadLocalOffsetOf(const ObjectFile::Relocation& relocation,
                                            uint64_t address, const LinkedModule& module);

} // namespace breakpath::debugger
