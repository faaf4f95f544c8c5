// Which compilers the machine has.
#include "debugger/binary/producer.h"
#include "debugger/compile/recompiler.h"
#include "support/ranking.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::debugger {
const char* const ownClang = BREAKPATH_LLVM_ROOT "/bin/clang";

namespace {

namespace fs = std::filesystem;
using frontend::Compiler;

/// A database may name any program, and only a compiler is to be run.
bool isCompilerName(const fs::path& driver) {
  static const llvm::Regex pattern(
      R"(^(x86_64-.*-)?(gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(-?[0-9.]+)?$)");
  return pattern.match(driver.filename().native());
}

std::vector<fs::path> searchPath() {
  std::vector<fs::path> folders;
  const char* path = std::getenv("PATH");
  for (const llvm::StringRef folder : llvm::split(path ? path : "", ':'))
    if (folder.starts_with("/")) folders.emplace_back(folder.str());
  folders.emplace_back("/usr/bin");
  return folders;
}

/// Where that version is likely to be.
std::vector<fs::path> likelyDrivers(Compiler family, int major, const fs::path& hint) {
  const char* stem = family == Compiler::Gcc ? "gcc" : "clang";
  std::vector<fs::path> names{hint, fmt::format("{}-{}", stem, major), stem, "cc"};
  for (const char* variable : {"CC", "CXX"})
    if (const char* value = std::getenv(variable)) names.emplace_back(value);
  if (family == Compiler::Clang)
    names.insert(names.end(), {ownClang, fmt::format("/usr/lib/llvm-{}/bin/clang", major)});
  std::vector<fs::path> drivers;
  for (const fs::path& name : names)
    for (const fs::path& folder : searchPath()) drivers.push_back(folder / name);
  return drivers;
}

std::vector<fs::path> allDrivers() {
  std::vector<fs::path> drivers;
  std::error_code ignored;
  for (const fs::path& folder : searchPath())
    for (const fs::path& file : fs::directory_iterator(folder, ignored))
      if (isCompilerName(file) && file.filename().native().find("++") == std::string::npos)
        drivers.push_back(file);
  std::ranges::sort(drivers);
  return drivers;
}

} // namespace

std::optional<Toolchain> Recompiler::identify(const fs::path& driver) {
  const std::lock_guard lock(mutex_);
  const auto [entry, isNew] = identified_.try_emplace(driver);
  std::error_code missing;
  // Launchers such as ccache stand in for a compiler, and write where they please.
  if (!isNew || !isCompilerName(driver) ||
      fs::canonical(driver, missing).stem().native().ends_with("cache") || missing)
    return entry->second;
  // Asking it would take as long as a small unit does.
  if (fs::equivalent(driver, ownClang, missing))
    return entry->second = Toolchain{driver, Compiler::Clang, LLVM_VERSION_STRING};
  const std::string banner = cache_.remember({driver, frontend::stampOf(driver)}, [&] {
    const CommandResult result = run({driver, "--version"}, scratch_.path());
    return result.status == 0 ? result.output : "";
  });
  if (const std::string version = versionIn(banner); !version.empty()) {
    const bool isClang = banner.find("clang version") != std::string::npos;
    entry->second = {driver, isClang ? Compiler::Clang : Compiler::Gcc, version};
  }
  return entry->second;
}

std::vector<Toolchain> Recompiler::compilersFor(Compiler family, const std::string& version,
                                                const fs::path& hint) {
  std::vector<Toolchain> others;
  const auto search = [&](const std::vector<fs::path>& drivers) {
    for (const fs::path& driver : drivers) {
      const std::optional<Toolchain> found = identify(driver);
      if (!found || found->family != family ||
          std::ranges::count(others, found->version, &Toolchain::version) > 0)
        continue;
      others.push_back(*found);
      if (found->version == version) return true;
    }
    return false;
  };
  if (search(likelyDrivers(family, majorOf(version), hint)) || search(allDrivers()))
    return {others.back()};
  sortStably(others, [&](const Toolchain& other) {
    return std::abs(majorOf(other.version) - majorOf(version));
  });
  if (others.empty()) others.push_back(identify(ownClang).value_or(Toolchain{ownClang}));
  return others;
}

} // namespace breakpath::debugger
