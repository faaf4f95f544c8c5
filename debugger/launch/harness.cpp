#include "debugger/launch/harness.h"

#include "debugger/launch/runtime_library.h"
#include "debugger/runtime/protocol.h"
#include "support/files.h"

#include <algorithm>
#include <array>

namespace breakpath::debugger {

bool isHarnessFunction(std::string_view name) {
  return std::ranges::count(runtime::harnessActions, name) > 0 ||
         (name.starts_with(runtime::nondetPrefix) &&
          std::ranges::count(runtime::servedFunctions, name) > 0);
}

std::vector<std::string> flagsForPreprocessed(const std::filesystem::path& source) {
  if (source.extension() != ".i") return {};
  // Its macros are expanded already, so what is left of these names is the program's own.
  std::vector<std::string> flags{"-Ulinux", "-Uunix", "-D__malloc__(...)=__malloc__"};
  // glibc declares these for a compiler that lacks them.
  constexpr auto types = std::to_array<std::array<const char*, 2>>({{"_Float32", "float"},
                                                                    {"_Float64", "double"},
                                                                    {"_Float32x", "double"},
                                                                    {"_Float64x", "long double"},
                                                                    {"_Float128", "__float128"}});
  const std::string text = readFile(source);
  for (const auto& [name, type] : types)
    if (text.find(std::string(" ") + name + ';') == std::string::npos)
      flags.push_back(std::string("-D") + name + '=' + type);
  return flags;
}

std::filesystem::path harnessIncludeFolder() {
  return findRuntimeLibrary("include/klee/klee.h").parent_path().parent_path();
}

std::filesystem::path harnessLibrary() { return findRuntimeLibrary("libbreakpath-harness.so"); }

} // namespace breakpath::debugger
