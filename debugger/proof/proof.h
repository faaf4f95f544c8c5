// Shows that sources, headers and flags as we read them are those of a binary.
//
// The proof is that a compiler makes the binary's code of them. If it does not at once, other flags
// are tried, and each that brings the code closer is kept. Where the unit's compiler is missing,
// another version may still give the same code, or Clang's checksums may settle it.
#pragma once

#include "debugger/proof/attempt.h"

namespace breakpath::debugger {

struct Proof {
  /// As it is to be parsed, and compiled again: the closest guess if there is no proof.
  frontend::SourceUnit source;
  CompileJob job;
  /// The flags among those that nothing recorded, and that change what the source means.
  std::vector<std::string> foundFlags;
  /// The source and its headers, less the system's.
  std::vector<std::filesystem::path> ownFiles;
  /// Whether `source` is the unit's first command, unchanged.
  bool isFirstCommand = false;

  /// Why there is no proof, or empty.
  std::string objection;
  /// Where the first difference is. The line is zero if that is not known.
  std::filesystem::path file;
  uint32_t line = 0;
  /// The macros that could explain it.
  std::vector<std::string> suspects;
  /// Whether flags from the user could.
  bool mayLackFlags = false;
};

/// One for each unit.
std::vector<Proof> prove(const std::vector<UnitToProve>& units, Recompiler& recompiler);

/// Whether the file has that checksum, with either kind of line end.
bool hasChecksum(const std::filesystem::path& file, const std::string& md5);

} // namespace breakpath::debugger
