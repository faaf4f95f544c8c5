#include "frontend/cache/disk_cache.h"

#include "support/error.h"
#include "support/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>

#include <fmt/core.h>
#include <unistd.h>

namespace breakpath::frontend {
namespace {

namespace fs = std::filesystem;

constexpr size_t hashLength = 32;

} // namespace

std::string hashOf(std::string_view text) {
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(text));
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string hashOfAll(const std::vector<std::string>& parts) {
  return hashOf(llvm::join(parts, llvm::StringRef("", 1)));
}

std::string hashOfContents(const fs::path& file) {
  const std::optional<std::string> text = readIfPossible(file);
  return text ? hashOf(*text) : "";
}

std::string stampOf(const fs::path& program) {
  std::error_code ignored;
  return fmt::format("{} {} {}", fs::canonical(program, ignored).string(),
                     fs::file_size(program, ignored),
                     fs::last_write_time(program, ignored).time_since_epoch().count());
}

std::vector<std::string> compilersVariables() {
  std::vector<std::string> values;
  for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "SOURCE_DATE_EPOCH"}) {
    const char* value = std::getenv(name);
    values.emplace_back(value ? value : "");
  }
  return values;
}

std::optional<std::string> DiskCache::read(const std::string& name) const {
  if (folder_.empty()) return std::nullopt;
  std::optional<std::string> entry = readIfPossible(folder_ / name);
  if (!entry || !entry->starts_with(hashOf(llvm::StringRef(*entry).substr(hashLength))))
    return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(folder_ / name, fs::file_time_type::clock::now(), ignored);
  entry->erase(0, hashLength);
  return entry;
}

void DiskCache::write(const std::string& name, const std::string& contents) const {
  if (folder_.empty()) return;
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  const fs::path unfinished = folder_ / fmt::format("{}.{}", name, gettid());
  try {
    writeFile(unfinished, hashOf(contents) + contents);
    fs::rename(unfinished, folder_ / name, ignored);
  } catch (const UserError&) {
    fs::remove(unfinished, ignored);
  }
  // Listing the folder is slow, so one write in 256 does it, and every write of a large entry.
  if (name.ends_with("00") || contents.size() > capacity_ / 256) shrink();
}

void DiskCache::shrink() const {
  std::error_code error;
  std::vector<std::tuple<fs::file_time_type, uint64_t, fs::path>> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, error))
    if (const uint64_t size = entry.file_size(error); !error)
      entries.emplace_back(entry.last_write_time(error), size, entry.path());
  std::ranges::sort(entries, std::greater{});
  uint64_t kept = 0;
  for (const auto& [used, size, path] : entries) {
    kept += size;
    if (kept > capacity_) fs::remove(path, error);
  }
}

} // namespace breakpath::frontend
