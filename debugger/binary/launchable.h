// What launching needs to know of ELF files. LLVM's readers stay behind this header.
#pragma once

#include "debugger/checkpoint.h"

namespace breakpath::debugger {

/// Throws UserError if the loader would not preload our runtime into `program`, which would then
/// run unguarded.
void checkPreloadable(const std::filesystem::path& program);

struct FunctionDefinition {
  std::string name;
  /// In the file.
  uint64_t address = 0;
};

/// The functions that `file` defines, has room for a jump in, and `isWanted` picks by name.
std::vector<FunctionDefinition> findFunctions(const std::filesystem::path& file,
                                              bool (*isWanted)(std::string_view));

/// Every function of `file` with one of these names, static ones too. Throws UserError if replacing
/// one at its symbol would not catch all of its calls.
std::vector<FunctionDefinition> findReplaceable(const std::filesystem::path& file,
                                                std::span<const std::string> names);

} // namespace breakpath::debugger
