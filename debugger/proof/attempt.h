// One guess at how a unit was compiled, and how close it came.
#pragma once

#include "debugger/compile/recompiler.h"
#include "debugger/proof/comparison.h"
#include "debugger/proof/macros.h"

namespace breakpath::debugger {

/// A unit of a binary, and what is known of its build.
struct UnitToProve {
  const LinkedModule* module = nullptr;
  size_t index = 0;
  /// How it may have been compiled, the likeliest first. All but the last are from a database.
  std::vector<frontend::SourceUnit> commands;
  /// Where the files are now that the debug info names, and their checksums if it has those.
  std::vector<DebugFile> files;

  bool isFromDatabase(size_t command) const { return command + 1 < commands.size(); }
  const DebugUnit& record() const { return module->info->units[index]; }
  bool wasCompiledBy(const Toolchain& compiler) const {
    return compiler.family == record().compiler && compiler.version == record().compilerVersion;
  }
};

/// The answer to one open question, such as which standard it was or what `LIMIT` is.
struct Choice {
  enum Kind : uint8_t {
    /// It changes the machine code only, or only names.
    Silent,
    /// It changes what the source means, so the user is told of it.
    Meaningful,
    /// A value for a macro that the source lacks. Only a proof can justify it.
    Invented,
  };
  std::vector<std::string> flags;
  Kind kind = Silent;

  auto operator<=>(const Choice&) const = default;
};

/// By the question that each answers.
using Choices = std::map<std::string, Choice>;

struct Guess {
  /// Into the unit's commands, and into the compilers that the machine has for it.
  size_t command = 0;
  size_t compiler = 0;
  Choices choices;

  auto operator<=>(const Guess&) const = default;
  /// A choice without flags takes the answer back.
  Guess with(const Choices& more) const;
};

struct Attempt {
  Guess guess;
  CompileJob job;
  Compiled compiled;
  /// The source and the headers that were read, less the system's.
  std::vector<std::filesystem::path> ownFiles;
  /// As the source names them.
  std::vector<std::filesystem::path> missingHeaders;
  /// Those that the debug info names, in place of which another of the same name was read.
  std::vector<std::filesystem::path> hiddenHeaders;
  Comparison comparison;

  bool compiles() const { return !compiled.object.empty(); }
  bool isProof() const {
    return compiles() && hiddenHeaders.empty() && comparison.differences.empty();
  }
  /// Less is closer. The coarse one leaves out what may improve by chance.
  std::array<uint64_t, 5> coarseScore() const;
  std::array<uint64_t, 5> score() const;
};

/// What to parse under a guess.
frontend::SourceUnit sourceUnitOf(const UnitToProve& unit, const Guess& guess);

Attempt attempt(const UnitToProve& unit, const Guess& guess, const Toolchain& compiler,
                Recompiler& recompiler);

/// The lines of the functions that differ.
std::vector<MacroSurvey::Lines> differingLines(const UnitToProve& unit, const Attempt& attempt);

} // namespace breakpath::debugger
