// The words in which the user hears of proofs and copies.
#include "debugger/build/modules.h"
#include "debugger/sources/source_finder.h"
#include "support/size.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

#include <fmt/core.h>

namespace breakpath::debugger {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

std::string listed(const Words& items, const char* conjunction) {
  constexpr size_t mostShown = 6;
  Words shown(items.begin(), items.begin() + std::min(items.size(), mostShown));
  if (shown.size() < items.size())
    shown.push_back(fmt::format("{} more", items.size() - mostShown));
  if (shown.size() < 2) return llvm::join(shown, "");
  return fmt::format("{} {} {}", llvm::join(llvm::drop_end(shown), ", "), conjunction,
                     shown.back());
}

/// Code under such a condition is in the original or in the copy, but not in both.
void noteOptimisationMacros(const Proof& proof, std::set<fs::path>& seen, BuildReport& report) {
  const bool savesSpace =
      llvm::is_contained(proof.job.flags, "-Os") || llvm::is_contained(proof.job.flags, "-Oz");
  for (const fs::path& file : proof.ownFiles) {
    if (!seen.insert(file).second) continue;
    const MacroSurvey survey({file});
    for (const std::string macro : {"__OPTIMIZE__", "__NO_INLINE__", "__OPTIMIZE_SIZE__"})
      if (survey.tests(macro) && (savesSpace || macro != "__OPTIMIZE_SIZE__"))
        report.mismatches.push_back(
            {file, 0,
             fmt::format(
                 "it tests {}, so the -O0 copy may have other code than the optimised build",
                 macro)});
  }
}

void describeCopy(const OwnModule& module, BuildReport& report) {
  const std::string name = module.linked.file.path().filename();
  size_t optimised = 0;
  for (const auto& [index, unit] : llvm::enumerate(module.linked.info->units))
    optimised += wantsCopy(unit) && module.units[index].isRebuilt;
  if (optimised > 0)
    report.notes.push_back({"copy", module.linked.file.path(),
                            fmt::format("{} has {}, so an -O0 copy of it was built and analyzed",
                                        name, counted(optimised, "optimised source file"))});
  Words functions;
  for (const std::string& function : module.functionsWithoutDebugInfo)
    functions.push_back('`' + llvm::demangle(function) + '`');
  if (!functions.empty())
    report.notes.push_back({"native", module.linked.file.path(),
                            fmt::format("{} in {} stayed native, for lack of debug info",
                                        listed(functions, "and"), name)});
}

} // namespace

std::string remedyFor(const Proof& proof, const SourceOptions& options) {
  if (!proof.mayLackFlags) return "";
  const std::string cause = proof.suspects.empty() ? ""
                                                   : fmt::format("the build may have defined {}: ",
                                                                 listed(proof.suspects, "or"));
  return fmt::format("build it again if it was edited; otherwise {}{}", cause,
                     howToGiveFlags(options));
}

BuildReport describe(const OwnModules& modules, const SourceOptions& options) {
  BuildReport report;
  std::map<Words, std::vector<fs::path>> filesByFlags;
  std::set<fs::path> seen;
  for (const OwnModule& module : modules) {
    if (module.isCopied) describeCopy(module, report);
    for (const auto& [index, unit] : llvm::enumerate(module.units)) {
      const DebugUnit& record = module.linked.info->units[index];
      if (!module.isRead(index)) {
        if (unit.obstacle && !record.isLinkTimeCode && (module.isCopied || wantsCopy(record)))
          report.notes.push_back(
              {"native", unit.file,
               fmt::format("{} stayed native, because {}", unit.file.filename().string(),
                           unit.obstacle->what())});
        continue;
      }
      const Proof& proof = *unit.proof;
      if (!proof.foundFlags.empty()) filesByFlags[proof.foundFlags].push_back(unit.file);
      if (record.isOptimised) noteOptimisationMacros(proof, seen, report);
      if (proof.objection.empty()) continue;
      const std::string remedy = remedyFor(proof, options);
      report.mismatches.push_back(
          {proof.file, proof.line,
           remedy.empty() ? proof.objection : proof.objection + "; " + remedy});
    }
  }
  for (const auto& [flags, files] : filesByFlags) {
    Words names, words;
    for (const fs::path& file : files) names.push_back(file.filename());
    for (const std::string& flag : flags) words.push_back(shellWord(flag));
    report.notes.push_back(
        {"found-flags", files[0],
         fmt::format("{} {} read with {}, which nothing records but the binary's code shows",
                     listed(names, "and"), names.size() == 1 ? "was" : "were",
                     llvm::join(words, " "))});
  }
  return report;
}

} // namespace breakpath::debugger
