#include "debugger/binary/system_headers.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <array>

namespace breakpath::debugger {

bool isSystemHeader(const std::filesystem::path& file) {
  llvm::SmallString<256> path(file.native());
  llvm::sys::path::remove_dots(path, true);
  return path.starts_with("/usr/include/") || path.starts_with("/usr/lib/") ||
         std::ranges::any_of(
             std::array{"/lib/gcc/", "/lib/clang/", "/include/c++/", "/sysroot/usr/"},
             [&](const char* part) { return path.str().contains(part); });
}

} // namespace breakpath::debugger
