#include "debugger/copy/copy.h"

#include "debugger/copy/native_remainder.h"
#include "support/error.h"
#include "support/ranking.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::debugger {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

bool isLibrary(const LinkedModule& module) { return module.file.kind() == ElfFile::SharedLibrary; }

/// The copy exports what the original does, under the same versions.
Words exportArguments(const LinkedModule& module, const fs::path& folder) {
  std::string script;
  const auto& exports = module.link.exports;
  const auto list = [](const std::vector<std::string_view>& names) {
    std::string text;
    for (const std::string_view name : names)
      if (name.find('"') == std::string_view::npos) text += fmt::format("  \"{}\";\n", name);
    return text;
  };
  if (exports.empty()) return {};
  if (!isLibrary(module)) {
    for (const auto& [version, names] : exports) script += list(names);
    writeFile(folder / "exports", "{\n" + script + "};\n");
    return {"-Wl,--dynamic-list=exports"};
  }
  // A script cannot both name versions and hide all that has none.
  const bool hasBoth = exports.size() > 1 && exports.contains("");
  for (const auto& [version, names] : exports)
    if (!hasBoth || !version.empty())
      script += fmt::format("{} {{ global:\n{}{}}};\n", version, list(names),
                            !hasBoth && script.empty() ? "local: *;\n" : "");
  writeFile(folder / "exports", script);
  return {"-Wl,--version-script=exports", "-Wl,--undefined-version"};
}

Words libraryArguments(const LinkedModule& module, const std::vector<LoadedLibrary>& libraries,
                       const fs::path& copies) {
  Words words{"-Wl,--no-as-needed", "-Wl,--allow-shlib-undefined", "-Wl,--disable-new-dtags"};
  Words searchPath{"$ORIGIN"};
  // The program names every copy, or else another library might load the original.
  for (const bool isDirect : {true, false})
    for (const LoadedLibrary& library : libraries) {
      const fs::path name = fs::path(library.name).filename();
      const bool isCopied = isPresent(copies / name);
      if (llvm::is_contained(module.link.needed, library.name) != isDirect ||
          name.native().starts_with("ld-linux"))
        continue;
      const fs::path folder = isCopied ? copies : fs::absolute(library.path).parent_path();
      if (isDirect || (isCopied && !isLibrary(module)))
        append(words, {"-L" + folder.string(), "-l:" + name.string()});
      if (!isCopied && !llvm::is_contained(searchPath, folder.string()))
        searchPath.push_back(folder);
    }
  searchPath.insert(searchPath.begin() + 1, module.link.searchPath.begin(),
                    module.link.searchPath.end());
  // The user's build of a library comes before the system's.
  sortStably(searchPath,
             [](llvm::StringRef folder) { return folder.contains("/x86_64-linux-gnu"); });
  append(words, {"-Xlinker", "-rpath=" + llvm::join(searchPath, ":")});
  // Unoptimised code calls what the optimiser had folded or inlined.
  append(words, {"-Wl,--as-needed", "-lm"});
  if (std::ranges::any_of(module.info->units, &DebugUnit::isCpp))
    append(words, {"-lstdc++", "-lgcc_s"});
  return words;
}

class Linking {
public:
  Linking(const LinkedModule& module, const std::vector<LoadedLibrary>& libraries,
          const fs::path& copy, Recompiler& recompiler)
      : module_(module), libraries_(libraries), copy_(copy), recompiler_(recompiler) {}

  /// `isLenient` drops what nothing calls, and lets the first of two definitions win.
  ModuleCopy link(const RebuiltUnits& units, bool isLenient) const {
    const TemporaryFolder folder;
    std::set<size_t> rebuilt;
    std::vector<ObjectFile> objects;
    Words inputs;
    for (const auto& [index, unit] : units) {
      rebuilt.insert(index);
      objects.emplace_back(unit.object);
      writeFile(folder / inputs.emplace_back(fmt::format("{}.o", index)), unit.object);
    }
    for (size_t index = 0; index < module_.info->units.size(); ++index)
      if (module_.info->units[index].isLinkTimeCode) rebuilt.insert(index);
    const NativeRemainder remainder(module_, rebuilt, objects, isLenient);
    Words words{units.begin()->second.job.compiler.driver, "-w", "-o", copy_};
    append(words, kindArguments());
    if (remainder.isNeeded()) append(words, remainder.write(folder.path()));
    append(words, inputs);
    append(words, exportArguments(module_, folder.path()));
    append(words, libraryArguments(module_, libraries_, copy_.parent_path()));
    if (isLenient) append(words, {"-Wl,--gc-sections", "-Wl,--allow-multiple-definition"});
    if (const CommandResult result = recompiler_.run(words, folder.path()); result.status != 0)
      throw UserError(firstErrorIn(result.output), "");
    return {remainder.isNeeded(), remainder.functionsWithoutDebugInfo()};
  }

private:
  Words kindArguments() const {
    const LinkInfo& link = module_.link;
    Words words{link.isPositionIndependent ? "-pie" : "-no-pie"};
    if (isLibrary(module_)) {
      words = {"-shared", "-Xlinker", "-soname=" + copy_.filename().string(), "-Wl,--no-undefined"};
      std::set<std::string_view> imports;
      for (const auto& [address, relocation] : link.relocations)
        if (!relocation.symbol.empty() && imports.insert(relocation.symbol).second)
          append(words,
                 {"-Xlinker", fmt::format("--ignore-unresolved-symbol={}", relocation.symbol)});
    }
    if (link.isSymbolic) words.emplace_back("-Wl,-Bsymbolic");
    if (link.hasExecutableStack) words.emplace_back("-Wl,-z,execstack");
    return words;
  }

  const LinkedModule& module_;
  const std::vector<LoadedLibrary>& libraries_;
  const fs::path& copy_;
  Recompiler& recompiler_;
};

/// An `inline` function of C has no definition of its own, which only unoptimised code misses.
void defineInlineFunctions(RebuiltUnits& units, Recompiler& recompiler) {
  std::vector<RebuiltUnit*> inC;
  for (auto& [index, unit] : units)
    if (!unit.job.isCpp) inC.push_back(&unit);
  recompiler.forEach("Defining inline functions", inC.size(), [&](size_t index) {
    inC[index]->job.ownFlags.emplace_back("-fgnu89-inline");
    if (Compiled compiled = recompiler.compile(inC[index]->job); !compiled.object.empty())
      inC[index]->object = std::move(compiled.object);
  });
}

} // namespace

CompileJob unoptimised(CompileJob job, const LinkedModule& module) {
  // What the copy exports is taken from the original, whatever macros marked it there.
  std::erase_if(job.flags,
                [](const std::string& flag) { return flag.starts_with("-fvisibility"); });
  job.ownFlags = {"-O0", "-fno-omit-frame-pointer", "-ffunction-sections", "-fdata-sections"};
  if (module.link.isPositionIndependent)
    job.ownFlags.emplace_back(isLibrary(module) ? "-fPIC" : "-fPIE");
  return job;
}

ModuleCopy linkCopy(const LinkedModule& module, RebuiltUnits units,
                    const std::vector<LoadedLibrary>& libraries, const fs::path& copy,
                    Recompiler& recompiler) {
  const Linking linking(module, libraries, copy, recompiler);
  try {
    return linking.link(units, false);
  } catch (const UserError&) {
    for (const bool definesInlines : {false, true}) {
      if (definesInlines) defineInlineFunctions(units, recompiler);
      try {
        ModuleCopy made = linking.link(units, true);
        made.definesInlines = definesInlines;
        return made;
      } catch (const UserError&) {
        continue;
      }
    }
    throw;
  }
}

} // namespace breakpath::debugger
