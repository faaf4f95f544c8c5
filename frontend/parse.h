// From source files to a Program. Clang stays behind this header.
#pragma once

#include "frontend/program.h"

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace breakpath::frontend {

/// compiler_profile.h has what follows from it.
enum class Compiler : uint8_t { Clang, Gcc };

struct SourceUnit {
  std::filesystem::path file;
  /// Where the compiler ran.
  std::filesystem::path directory;
  /// As the compiler got them. Those that Clang does not know, or that do not bear on parsing, are
  /// ignored.
  std::vector<std::string> flags;
  Compiler compiler = Compiler::Clang;
  /// As in "14.2.0". Empty if it is not known.
  std::string compilerVersion;
  /// Whatever its name and flags suggest.
  bool isCpp = false;
  /// The compiler as a compilation database names it, or empty.
  std::string driver;
};

/// Both are optional, and are called from any thread.
struct ParseMonitor {
  std::function<bool()> shouldStop;
  /// One at a time, and with "" at the end.
  std::function<void(const std::string&)> showProgress;

  bool isStopped() const { return shouldStop && shouldStop(); }
};

/// Unit N of the result is `units[N]`. One more follows if they use what lives inside libstdc++.
/// Throws UserError, with Clang's first errors, if one does not parse, and Cancelled if it is
/// stopped. If `cache` names a folder, each unit's result is kept there for the next time.
ir::Program parseProgram(const std::vector<SourceUnit>& units, const ParseMonitor& monitor = {},
                         const std::filesystem::path& cache = {});

/// The unit's flags, with response files and wrappers such as `-Wp,` opened. Throws UserError if a
/// response file cannot be read.
std::vector<std::string> unwrappedFlags(const SourceUnit& unit);

class CompilationDatabase {
public:
  /// Reads `buildDirectory/compile_commands.json`. Throws UserError if that is damaged.
  explicit CompilationDatabase(const std::filesystem::path& buildDirectory);

  /// A file has one for each target that it is built into.
  std::vector<SourceUnit> commandsFor(const std::filesystem::path& file) const;

private:
  std::vector<SourceUnit> commands_;
};

} // namespace breakpath::frontend
