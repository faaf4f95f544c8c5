#include "debugger/launch/harness.h"

#include "debugger/launch/runtime_library.h"
#include "debugger/runtime/protocol.h"

#include <algorithm>

namespace breakpath::debugger {

bool isHarnessFunction(std::string_view name) {
  return std::ranges::count(runtime::harnessActions, name) > 0 ||
         (name.starts_with(runtime::nondetPrefix) &&
          std::ranges::count(runtime::servedFunctions, name) > 0);
}

std::filesystem::path harnessIncludeFolder() {
  return findRuntimeLibrary("include/klee/klee.h").parent_path().parent_path();
}

std::filesystem::path harnessLibrary() { return findRuntimeLibrary("libbreakpath-harness.so"); }

} // namespace breakpath::debugger
