#include "debugger/launch/runtime_library.h"

#include "support/error.h"

namespace breakpath::debugger {

std::filesystem::path findRuntimeLibrary(const std::filesystem::path& name) {
  std::error_code error;
  const auto here = std::filesystem::read_symlink("/proc/self/exe", error).parent_path();
  for (const auto& folder : {here, here / "../lib/breakpath", {BREAKPATH_BUILD_FOLDER}}) {
    auto found = std::filesystem::canonical(folder / name, error);
    if (!error) return found;
  }
  throw UserError("cannot find " + name.string(),
                  "keep it beside breakpath or in ../lib/breakpath, or install breakpath again");
}

} // namespace breakpath::debugger
