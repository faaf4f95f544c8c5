// Flags from debug info or a compilation database are the user's text, and a compiler obeys flags
// that load plugins, run programs and write files. So only the kinds that shape code are kept.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace breakpath::debugger {

/// Those of `flags` that bear on preprocessing, the language or code generation. Link-time
/// optimisation, profiling and sanitizers are left out too. A flag and its value become one word.
std::vector<std::string> safeFlags(const std::vector<std::string>& flags,
                                   const std::filesystem::path& directory, bool isCpp);

/// The folders in which `flags` have the compiler look for headers.
std::vector<std::filesystem::path> includeFolders(const std::vector<std::string>& flags,
                                                  const std::filesystem::path& directory);

} // namespace breakpath::debugger
