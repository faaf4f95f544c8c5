// From source files to a Program. Clang stays behind this header.
#pragma once

#include "frontend/program.h"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace breakpath::frontend {

/// Decides the order of evaluation, and which signed overflows were assumed away.
enum class Compiler : uint8_t { Clang, Gcc };

struct SourceUnit {
  std::filesystem::path file;
  /// Where the compiler ran.
  std::filesystem::path directory;
  /// As the compiler got them. Those that Clang does not know, or that do not bear on parsing, are
  /// ignored.
  std::vector<std::string> flags;
  Compiler compiler = Compiler::Clang;
  /// What the unit's own code sees in `__GNUC__` and its kin, if GCC compiled it.
  std::string gccVersion = "12.2.0";
  /// Whatever its name and flags suggest.
  bool isCpp = false;
};

/// Unit N of the result is `units[N]`. One more follows if they use what lives inside libstdc++.
/// Throws UserError, with Clang's first errors, if one does not parse.
ir::Program parseProgram(const std::vector<SourceUnit>& units);

/// Looks `file` up in `buildDirectory/compile_commands.json`. Throws UserError if that is damaged.
std::optional<SourceUnit> findCompileCommand(const std::filesystem::path& buildDirectory,
                                             const std::filesystem::path& file);

} // namespace breakpath::frontend
