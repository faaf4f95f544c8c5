// Object files on disk, by the command that made them and the contents of every file that it read.
// Many processes may share the folder. One that cannot be written, and an entry that is damaged,
// only cost time.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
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

/// In $XDG_CACHE_HOME or ~/.cache. Empty if the environment names neither.
std::filesystem::path defaultObjectCache();

/// Changes when a program is replaced, and is cheaper than its contents.
std::string stampOf(const std::filesystem::path& program);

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

  static constexpr uint64_t defaultCapacity = uint64_t{1} << 30;

  /// Past `capacity` bytes, the entries that were used longest ago are removed now and then.
  explicit ObjectCache(std::filesystem::path folder, uint64_t capacity = defaultCapacity)
      : folder_(std::move(folder)), capacity_(capacity) {}

  std::optional<Compiled> find(const Key& key);
  /// Nothing is stored if a file has changed since the compiler's `start`.
  void store(const Key& key, const Compiled& compiled, std::filesystem::file_time_type start);
  /// What `compute` gave for this key, unless that was empty.
  std::string remember(const std::vector<std::string>& key,
                       const std::function<std::string()>& compute);

private:
  std::string nameOf(const Key& key);
  std::string fingerprintOf(const Key& key, const std::vector<std::filesystem::path>& files);
  const std::string& hashOfFile(const std::filesystem::path& file);
  const std::set<std::string>& namesIn(const std::filesystem::path& folder);
  std::optional<std::string> read(const std::string& name) const;
  void write(const std::string& name, const std::string& contents) const;
  void shrink() const;

  std::filesystem::path folder_;
  uint64_t capacity_;
  std::mutex mutex_;
  std::map<std::string, std::string> hashes_;
  std::map<std::string, std::set<std::string>> listings_;
};

} // namespace breakpath::debugger
