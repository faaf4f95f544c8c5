// Whole files and scratch folders. Failures are UserErrors that name the path.
#pragma once

#include "support/descriptor.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace breakpath {

/// As `std::filesystem::exists`, but false where that would throw.
bool isPresent(const std::filesystem::path& path);

/// A file that is larger than `limit` is refused, before it is read if its size is known.
std::string readFile(const std::filesystem::path& path, uint64_t limit = ~uint64_t{0});
std::optional<std::string> readIfPossible(const std::filesystem::path& path);
void writeFile(const std::filesystem::path& path, std::string_view contents);
/// The same, but if it fails, an older file stays as it was.
void replaceFile(const std::filesystem::path& path, std::string_view contents);

/// Below `breakpath` in $XDG_CACHE_HOME or ~/.cache. Empty if the environment names neither.
std::filesystem::path inCacheFolder(std::string_view name);

/// A new, private folder that is removed with all it holds when this object dies, or this process.
class TemporaryFolder {
public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

private:
  void dismissJanitor();

  std::filesystem::path path_;
  /// A process that removes the folder if the pipe to it closes, as it does when we are killed.
  int janitor_ = 0;
  Descriptor lifeline_;
};

} // namespace breakpath
