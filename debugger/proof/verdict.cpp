#include "debugger/proof/verdict.h"

#include "debugger/binary/system_headers.h"
#include "debugger/proof/candidates.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::debugger {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> suspectsFor(const UnitToProve& unit, const Attempt& attempt) {
  if (unit.record().recordsMacros) return {};
  std::vector<std::string> names = undeclaredMacros(attempt);
  if (!names.empty()) return names;
  const MacroSurvey survey(attempt.ownFiles);
  std::vector<MacroSurvey::Macro> macros = survey.openMacros(differingLines(unit, attempt));
  for (const MacroSurvey::Macro& macro : macros)
    if (macro.isNear || !macros[0].isNear) names.push_back(macro.name);
  const bool hasAsserts = unit.module->uses("__assert_fail");
  if (survey.mentions("assert") && !hasAsserts && !attempt.guess.choices.contains("NDEBUG") &&
      !llvm::is_contained(names, "NDEBUG"))
    names.emplace_back("NDEBUG");
  return names;
}

/// The debug info has the checksum of every file that is read, and leaves no macro open.
bool isProvedByRecords(const UnitToProve& unit, const Attempt& attempt) {
  const auto isRecorded = [&](const fs::path& read) {
    return std::ranges::any_of(unit.files, [&](const DebugFile& file) {
      return file.path.filename() == read.filename() && !file.md5.empty() &&
             hasChecksum(read, file.md5);
    });
  };
  return attempt.compiles() && attempt.comparison.declarations == 0 &&
         std::ranges::all_of(attempt.ownFiles, isRecorded) && suspectsFor(unit, attempt).empty();
}

void locate(const UnitToProve& unit, const Comparison::Difference& difference, Proof& proof) {
  DebugPosition position;
  const auto consider = [&](const std::vector<DebugVariable>& variables) {
    for (const DebugVariable& variable : variables)
      if (difference.address == 0 && variable.name == difference.name) position = variable.position;
  };
  consider(unit.record().globals);
  for (const DebugFunction& function : unit.record().functions) {
    consider(function.locals);
    if (difference.address < function.begin || difference.address >= function.end) continue;
    position = function.position;
    for (const Row& row : function.rows)
      if (row.address <= difference.address && row.position.file != ir::none)
        position = row.position;
  }
  if (position.file == ir::none) return;
  const fs::path name = unit.module->info->files[position.file].path.filename();
  for (const DebugFile& file : unit.files)
    if (file.path.filename() == name)
      std::tie(proof.file, proof.line) = std::tie(file.path, position.at.line);
}

/// One in the user's own code says more than one in a template of the library.
const Comparison::Difference& clearest(const std::vector<Comparison::Difference>& differences) {
  const auto own = std::ranges::find_if(differences, [](const Comparison::Difference& each) {
    const std::string name = llvm::demangle(each.name);
    return !name.starts_with('_') &&
           name.substr(0, name.find('(')).find("std::") == std::string::npos;
  });
  return own == differences.end() ? differences.front() : *own;
}

std::string objectionTo(const UnitToProve& unit, const Attempt& attempt, Proof& proof) {
  const DebugUnit& record = unit.record();
  const std::string binary = unit.module->file.path().filename();
  if (const DebugFile* changed = changedFileOf(unit)) {
    proof.file = changed->path;
    return fmt::format("it has changed since {} was built", binary);
  }
  if (isOptimisedAtLinkTime(unit))
    return fmt::format("{} was optimised at link time, so its code cannot be compared with this "
                       "file; build it without -flto",
                       binary);
  proof.mayLackFlags = true;
  proof.suspects = suspectsFor(unit, attempt);
  if (!attempt.compiles())
    return "it does not compile as it is read: " + firstErrorIn(attempt.compiled.errors);
  if (!attempt.hiddenHeaders.empty())
    return fmt::format("another header is read in place of {}", attempt.hiddenHeaders[0].string());
  if (!unit.wasCompiledBy(attempt.job.compiler)) {
    proof.mayLackFlags = false;
    return fmt::format(
        "it cannot be compared with {}, as the compiler of that, {} {}, is not on this machine",
        binary, record.compiler == frontend::Compiler::Gcc ? "GCC" : "Clang",
        record.compilerVersion);
  }
  const std::vector<Comparison::Difference>& differences = attempt.comparison.differences;
  const Comparison::Difference& difference = clearest(differences);
  locate(unit, difference, proof);
  return fmt::format(
      "`{}`{} in {} is not what the source compiles to", llvm::demangle(difference.name),
      differences.size() > 1 ? fmt::format(", and {} more,", differences.size() - 1) : "", binary);
}

} // namespace

bool hasChecksum(const fs::path& file, const std::string& md5) {
  const std::string text = readFile(file);
  if (md5Of(text) == md5) return true;
  std::string unixText;
  std::string dosText;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.compare(at, 2, "\r\n") == 0) continue;
    if (text[at] == '\n') dosText += '\r';
    dosText += text[at];
    unixText += text[at];
  }
  return md5Of(unixText) == md5 || md5Of(dosText) == md5;
}

const DebugFile* changedFileOf(const UnitToProve& unit) {
  for (const DebugFile& file : unit.files)
    if (std::error_code ignored; !file.md5.empty() && !isSystemHeader(file.path) &&
                                 fs::is_regular_file(file.path, ignored) &&
                                 !hasChecksum(file.path, file.md5))
      return &file;
  return nullptr;
}

bool isOptimisedAtLinkTime(const UnitToProve& unit) {
  const auto asksForIt = [](const std::string& flag) { return flag.starts_with("-flto"); };
  return std::ranges::any_of(unit.record().flags, asksForIt) ||
         (unit.record().ranges.empty() &&
          std::ranges::any_of(unit.module->info->units, &DebugUnit::isLinkTimeCode));
}

Proof judge(const UnitToProve& unit, const Attempt& closest, bool wasStopped) {
  Proof proof{sourceUnitOf(unit, closest.guess), closest.job, {}, closest.ownFiles};
  proof.file = proof.source.file;
  proof.isFirstCommand = closest.guess.command == 0 && closest.guess.choices.empty();
  for (const auto& [question, choice] : closest.guess.choices)
    if (choice.kind != Choice::Silent)
      std::ranges::copy(choice.flags, std::back_inserter(proof.foundFlags));
  if (closest.isProof() && !isOptimisedAtLinkTime(unit)) return proof;
  if (!unit.wasCompiledBy(closest.job.compiler) && isProvedByRecords(unit, closest)) return proof;
  if (wasStopped)
    proof.objection = fmt::format("there was no time to compare it with {}; run again, as what was "
                                  "compiled is kept, or raise --max-time",
                                  unit.module->file.path().filename().string());
  else
    proof.objection = objectionTo(unit, closest, proof);
  return proof;
}

} // namespace breakpath::debugger
