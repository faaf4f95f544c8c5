// Entries on disk, by hashes of what they were made from. Many processes and threads may share the
// folder. One that cannot be written, and an entry that is damaged, only cost time.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace breakpath::frontend {

std::string hashOf(std::string_view text);
std::string hashOfAll(const std::vector<std::string>& parts);
/// Empty if it cannot be read.
std::string hashOfContents(const std::filesystem::path& file);
/// Changes when a program is replaced, and is cheaper than its contents.
std::string stampOf(const std::filesystem::path& program);
/// The values of the variables that change what a compiler reads.
std::vector<std::string> compilersVariables();

class DiskCache {
public:
  static constexpr uint64_t defaultCapacity = uint64_t{1} << 30;

  /// Past `capacity` bytes, the entries that were used longest ago are removed now and then. With
  /// an empty `folder`, it keeps nothing.
  explicit DiskCache(std::filesystem::path folder, uint64_t capacity = defaultCapacity)
      : folder_(std::move(folder)), capacity_(capacity) {}

  std::optional<std::string> read(const std::string& name) const;
  void write(const std::string& name, const std::string& contents) const;

private:
  void shrink() const;

  std::filesystem::path folder_;
  uint64_t capacity_;
};

} // namespace breakpath::frontend
