// Object files on disk, by the command that made them and the contents of every file that it read.
#pragma once

#include "frontend/cache/disk_cache.h"
#include "frontend/cache/memo.h"

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace breakpath::debugger {

struct Compiled {
  /// Empty if it does not compile.
  std::string object;
  /// The source and its headers, as the compiler spells them.
  std::vector<std::filesystem::path> files;
  std::string errors;
};

/// It reads each source and header once, so it does not see edits made while it lives.
class ObjectCache {
public:
  struct Key {
    /// All that the object depends on besides files.
    std::vector<std::string> command;
    std::filesystem::path directory;
    std::filesystem::path source;
    /// A header that appears in one of these may hide one that was read.
    std::vector<std::filesystem::path> includeFolders;
  };

  explicit ObjectCache(std::filesystem::path folder) : entries_(std::move(folder)) {}

  std::optional<Compiled> find(const Key& key);
  /// Nothing is stored if a file has changed since the compiler's `start`.
  void store(const Key& key, const Compiled& compiled, std::filesystem::file_time_type start);
  /// What `compute` gave for this key, unless that was empty.
  std::string remember(const std::vector<std::string>& key,
                       const std::function<std::string()>& compute);

private:
  std::string nameOf(const Key& key);
  std::string fingerprintOf(const Key& key, const std::vector<std::filesystem::path>& files);
  const std::string& hashOfFile(const std::string& file);
  const std::set<std::string>& namesIn(const std::string& folder);

  frontend::DiskCache entries_;
  frontend::Memo<std::string> hashes_;
  frontend::Memo<bool> presence_;
  frontend::Memo<std::set<std::string>> listings_;
};

} // namespace breakpath::debugger
