#include "debugger/build/modules.h"

#include "debugger/binary/producer.h"
#include "debugger/copy/copy.h"
#include "debugger/sources/source_finder.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::debugger {
namespace {

namespace fs = std::filesystem;

bool hasOptimisedUnit(const OwnModule& module) {
  return std::ranges::any_of(module.linked.info->units, wantsCopy);
}

void findUnits(OwnModule& module, bool mayCopy, const SourceOptions& options,
               std::vector<UnitToProve>& units, std::vector<UnitOutcome*>& outcomes) {
  const DebugInfo& info = *module.linked.info;
  SourceFinder finder(info, options, module.origin);
  module.units.resize(info.units.size());
  std::vector<size_t> found;
  for (const auto& [index, unit] : llvm::enumerate(info.units)) {
    UnitOutcome& outcome = module.units[index];
    outcome.file = info.files[unit.file].path.lexically_normal();
    if (!unit.isC) outcome.obstacle.emplace("it is not written in C or C++", "");
    if (!unit.isC || unit.isLinkTimeCode || !(mayCopy || isUsable(unit))) continue;
    try {
      outcome.file = finder.findSource(unit);
      found.push_back(index);
    } catch (const UserError& error) {
      outcome.obstacle = error;
    }
  }
  for (const size_t index : found) {
    UnitToProve& unit =
        units.emplace_back(&module.linked, index, finder.commandsFor(info.units[index]));
    for (const uint32_t file : info.units[index].files)
      unit.files.push_back({finder.locate(info.files[file].path), info.files[file].md5});
    outcomes.push_back(&module.units[index]);
  }
}

/// Those that compile at -O0.
RebuiltUnits compileUnits(OwnModule& module, const SourceOptions& options, Recompiler& recompiler) {
  std::vector<std::pair<size_t, RebuiltUnit>> rebuilt;
  for (const auto& [index, unit] : llvm::enumerate(module.units))
    if (unit.proof)
      rebuilt.emplace_back(index, RebuiltUnit{unoptimised(unit.proof->job, module.linked)});
  const std::string name = module.linked.file.path().filename();
  recompiler.forEach("Building an -O0 copy of " + name, rebuilt.size(), [&](size_t index) {
    UnitOutcome& unit = module.units[rebuilt[index].first];
    Compiled compiled = recompiler.compile(rebuilt[index].second.job);
    rebuilt[index].second.object = std::move(compiled.object);
    if (!compiled.errors.empty())
      unit.obstacle.emplace(
          fmt::format("{} does not compile: {}", unit.file.string(), firstErrorIn(compiled.errors)),
          remedyFor(*unit.proof, options));
  });
  std::erase_if(rebuilt,
                [&](const auto& job) { return module.units[job.first].obstacle.has_value(); });
  return {rebuilt.begin(), rebuilt.end()};
}

void giveUp(OwnModule& module, const UserError& why) {
  module.isCopied = false;
  for (UnitOutcome& unit : module.units) {
    unit.isRebuilt = false;
    if (!unit.obstacle) unit.obstacle = why;
  }
}

void copyModule(OwnModule& module, const std::vector<LoadedLibrary>& libraries,
                const fs::path& copy, const SourceOptions& options, Recompiler& recompiler) {
  const RebuiltUnits rebuilt = compileUnits(module, options, recompiler);
  const std::string name = module.linked.file.path().filename();
  if (recompiler.isStopped())
    throw UserError(fmt::format("the run ended before the -O0 copy of {} was built", name),
                    "run again, as what was compiled is kept, or raise --max-time");
  if (rebuilt.empty()) return;
  try {
    ModuleCopy made = linkCopy(module.linked, rebuilt, libraries, copy, recompiler);
    module.isCopied = true;
    module.hasNativeCode = made.hasNativeCode;
    module.functionsWithoutDebugInfo = std::move(made.functionsWithoutDebugInfo);
    for (const auto& [index, unit] : rebuilt) {
      module.units[index].isRebuilt = true;
      if (made.definesInlines && !unit.job.isCpp)
        module.units[index].proof->source.flags.emplace_back("-fgnu89-inline");
    }
  } catch (const UserError& error) {
    giveUp(module, {fmt::format("an -O0 copy of {} does not link: {}", name, error.what()),
                    "build it with -g -O0"});
  }
}

} // namespace

bool wantsCopy(const DebugUnit& unit) {
  // A pragma that optimises would do so in the copy too.
  return unit.isC && unit.isOptimised && (!unit.recordsOptions || asksForOptimisation(unit.flags));
}

void proveUnits(OwnModules& modules, bool mayCopy, const SourceOptions& options,
                Recompiler& recompiler) {
  std::vector<UnitToProve> units;
  std::vector<UnitOutcome*> outcomes;
  for (OwnModule& module : modules) findUnits(module, mayCopy, options, units, outcomes);
  std::vector<Proof> proofs = prove(units, recompiler);
  for (size_t index = 0; index < proofs.size(); ++index)
    outcomes[index]->proof = std::move(proofs[index]);
}

void copyModules(OwnModules& modules, const fs::path& folder, const SourceOptions& options,
                 Recompiler& recompiler) {
  OwnModule& program = modules.front();
  const Symbol* main = program.linked.external("main");
  const std::optional<size_t> mainUnit = main ? program.linked.unitAt(main->address) : std::nullopt;
  if (!mainUnit) return;
  const std::vector<LoadedLibrary> libraries = librariesLoadedWith(program.linked.file);
  for (OwnModule& module : llvm::drop_begin(modules)) {
    const auto library =
        std::ranges::find(libraries, module.linked.file.path(), &LoadedLibrary::path);
    if (hasOptimisedUnit(module) && library != libraries.end())
      copyModule(module, libraries, folder / fs::path(library->name).filename(), options,
                 recompiler);
  }
  const auto canBeRebuilt = [&](size_t unit) {
    return wantsCopy(program.linked.info->units[unit]) && program.units[unit].proof;
  };
  if (std::ranges::any_of(modules, &OwnModule::isCopied) ||
      llvm::any_of(llvm::seq(program.units.size()), canBeRebuilt))
    copyModule(program, libraries, folder / program.linked.file.path().filename(), options,
               recompiler);

  const std::optional<UserError> obstacle = program.units[*mainUnit].obstacle;
  if (!obstacle) return;
  if (wantsCopy(program.linked.info->units[*mainUnit])) throw UserError(*obstacle);
  for (OwnModule& module : modules) giveUp(module, *obstacle);
}

} // namespace breakpath::debugger
