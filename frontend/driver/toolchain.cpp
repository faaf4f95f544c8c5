#include "frontend/driver/toolchain.h"

#include "support/files.h"

#include <algorithm>
#include <filesystem>
#include <optional>

namespace breakpath::frontend {
namespace {

namespace fs = std::filesystem;

/// The nearest folder at or above `folder` that holds `file`, apart from the root.
std::optional<fs::path> folderHolding(fs::path folder, const char* file) {
  for (; folder.has_relative_path(); folder = folder.parent_path())
    if (isPresent(folder / file)) return folder;
  return std::nullopt;
}

/// The folders of the libstdc++ in `home`. Empty unless that has the target's own headers too, as
/// GCC installs them. Debian keeps those apart, where Clang finds them by itself.
std::vector<std::string> foldersOfLibstdcpp(const fs::path& home) {
  std::error_code ignored;
  for (const fs::directory_entry& target : fs::directory_iterator(home, ignored))
    if (target.path().filename().native().starts_with("x86_64") &&
        isPresent(target.path() / "bits/c++config.h"))
      return {home, target.path(), home / "backward"};
  return {};
}

} // namespace

void adoptToolchainHeaders(std::vector<std::string>& arguments, bool isCpp) {
  std::optional<fs::path> sysroot;
  std::vector<std::string> libstdcpp;
  std::vector<std::string> kept;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i] == "-idirafter" && i + 1 < arguments.size()) {
      const std::string folder = fs::path(arguments[i + 1]).lexically_normal();
      const auto root = folder.find("/usr/include") == std::string::npos
                            ? std::nullopt
                            : folderHolding(folder, "usr/include/features.h");
      const auto home = folder.find("/include/c++") == std::string::npos
                            ? std::nullopt
                            : folderHolding(folder, "bits/stl_vector.h");
      if (!sysroot) sysroot = root;
      if (home && libstdcpp.empty()) libstdcpp = foldersOfLibstdcpp(*home);
      // GCC's own headers, such as stdatomic.h, are not for Clang.
      if (root || home || folder.find("/lib/gcc/") != std::string::npos) {
        ++i;
        continue;
      }
    }
    kept.push_back(arguments[i]);
  }
  const auto isGiven = [&](std::string_view flag) {
    return std::ranges::any_of(kept,
                               [&](const std::string& word) { return word.starts_with(flag); });
  };
  if (sysroot && !isGiven("--sysroot") && !isGiven("-isysroot"))
    kept.push_back("--sysroot=" + sysroot->string());
  if (isCpp && !libstdcpp.empty()) {
    kept.emplace_back("-nostdinc++");
    for (const std::string& folder : libstdcpp) kept.insert(kept.end(), {"-isystem", folder});
  }
  arguments = std::move(kept);
}

} // namespace breakpath::frontend
