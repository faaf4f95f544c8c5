#include "frontend/driver/unit_cache.h"

#include "frontend/cache/unit_bytes.h"
#include "frontend/driver/flags.h"

#include <clang/Basic/Version.h>
#include <llvm/TargetParser/Host.h>

namespace breakpath::frontend {
namespace {

/// From all that a parse depends on besides the files that it looks at.
std::string nameOf(const SourceUnit& unit) {
  // The processor is for `-march=native`.
  static const std::string parser =
      stampOf("/proc/self/exe") + clang::getClangFullVersion() + llvm::sys::getHostCPUName().str();
  return hashOfAll({parser, hashOfAll(driverArguments(unit)), hashOfAll(unwrappedFlags(unit)),
                    hashOfAll(compilersVariables()), unit.file,
                    std::filesystem::absolute(unit.directory / "."),
                    unit.compiler == Compiler::Gcc ? "gcc" : "clang", unit.compilerVersion});
}

} // namespace

// An entry has each question and its answer, an empty question, and the unit. All but the unit end
// with a zero.

std::optional<LoweredUnit> UnitCache::find(const SourceUnit& unit) {
  const std::optional<std::string> entry = entries_.read(nameOf(unit));
  if (!entry) return std::nullopt;
  llvm::StringRef rest = *entry;
  const auto take = [&] {
    llvm::StringRef first;
    std::tie(first, rest) = rest.split('\0');
    return first;
  };
  for (llvm::StringRef question; !(question = take()).empty();)
    if (!files_.stillGives(question, take())) return std::nullopt;
  return unitFrom(rest);
}

void UnitCache::store(const SourceUnit& unit, const Observations& observations,
                      const LoweredUnit& lowered) const {
  std::string entry;
  for (const auto& [question, answer] : observations)
    entry.append(question).append(1, '\0').append(answer).append(1, '\0');
  entries_.write(nameOf(unit), entry + '\0' + bytesOf(lowered));
}

} // namespace breakpath::frontend
