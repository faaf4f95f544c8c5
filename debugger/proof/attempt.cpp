#include "debugger/proof/attempt.h"

#include "debugger/binary/system_headers.h"

#include <llvm/Support/Path.h>

#include <algorithm>

namespace breakpath::debugger {
namespace {

namespace fs = std::filesystem;

bool isSameFile(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  return one.filename() == other.filename() && fs::equivalent(one, other, ignored);
}

std::vector<fs::path> hiddenAmong(const std::vector<DebugFile>& named,
                                  const std::vector<fs::path>& read) {
  std::multimap<llvm::StringRef, const fs::path*> byName;
  for (const fs::path& file : read) byName.emplace(llvm::sys::path::filename(file.native()), &file);
  std::vector<fs::path> hidden;
  for (const DebugFile& file : named) {
    const auto [twins, end] = byName.equal_range(llvm::sys::path::filename(file.path.native()));
    const auto isIt = [&](const auto& twin) {
      return twin.second->native() == file.path.native() || isSameFile(*twin.second, file.path);
    };
    if (twins != end && std::none_of(twins, end, isIt) && !isSystemHeader(file.path) &&
        isPresent(file.path))
      hidden.push_back(file.path);
  }
  return hidden;
}

} // namespace

Guess Guess::with(const Choices& more) const {
  Guess changed = *this;
  for (const auto& [question, choice] : more)
    if (choice.flags.empty())
      changed.choices.erase(question);
    else
      changed.choices[question] = choice;
  return changed;
}

std::array<uint64_t, 5> Attempt::coarseScore() const {
  // A missing header is one error that hides all others.
  return {!compiles(), compiles() ? 0 : missingHeaders.size(),
          hiddenHeaders.size() + llvm::StringRef(compiled.errors).count("error: "),
          comparison.declarations, comparison.differences.size()};
}

std::array<uint64_t, 5> Attempt::score() const {
  std::array<uint64_t, 5> parts = coarseScore();
  parts.back() = comparison.distance;
  return parts;
}

frontend::SourceUnit sourceUnitOf(const UnitToProve& unit, const Guess& guess) {
  frontend::SourceUnit source = unit.commands[guess.command];
  // Of folders the first counts, and of other flags the last.
  for (const auto& [question, choice] : guess.choices)
    source.flags.insert(choice.flags[0].starts_with("-I") ? source.flags.begin()
                                                          : source.flags.end(),
                        choice.flags.begin(), choice.flags.end());
  return source;
}

Attempt attempt(const UnitToProve& unit, const Guess& guess, const Toolchain& compiler,
                Recompiler& recompiler) {
  const frontend::SourceUnit source = sourceUnitOf(unit, guess);
  const fs::path spelled = unit.record().name;
  Attempt result{guess, jobFor(source, compiler)};
  if (isSameFile(source.directory / spelled, source.file)) result.job.source = spelled;
  // Then each piece is found on its own, however the build laid them out. GCC's layout of constants
  // changes with these flags, but it records them.
  if (compiler.family == frontend::Compiler::Clang)
    result.job.ownFlags = {"-ffunction-sections", "-fdata-sections"};
  result.compiled = recompiler.compile(result.job);

  std::vector<fs::path> read =
      result.compiles() ? result.compiled.files : recompiler.filesReadBy(result.job);
  for (fs::path& file : read) {
    if (!result.compiles() && file.is_relative()) {
      result.missingHeaders.push_back(file);
      continue;
    }
    file = source.directory / file;
    if (!isSystemHeader(file)) result.ownFiles.push_back(file);
  }
  result.hiddenHeaders = hiddenAmong(unit.files, read);
  if (result.compiles())
    result.comparison = compareObject(result.compiled.object, *unit.module, unit.index);
  return result;
}

std::vector<MacroSurvey::Lines> differingLines(const UnitToProve& unit, const Attempt& attempt) {
  std::vector<MacroSurvey::Lines> places;
  for (const Comparison::Difference& difference : attempt.comparison.differences)
    for (const DebugFunction& function : unit.record().functions) {
      const DebugPosition& start = function.position;
      if (start.file == ir::none || difference.address < function.begin ||
          difference.address > function.end)
        continue;
      uint32_t last = start.at.line;
      for (const Row& row : function.rows)
        if (row.position.file == start.file) last = std::max(last, row.position.at.line);
      places.push_back({unit.module->info->files[start.file].path, start.at.line, last});
    }
  return places;
}

} // namespace breakpath::debugger
