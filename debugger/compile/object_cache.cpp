#include "debugger/compile/object_cache.h"

#include "support/error.h"
#include "support/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>

#include <fmt/core.h>
#include <unistd.h>

namespace breakpath::debugger {
namespace {

namespace fs = std::filesystem;

constexpr size_t hashLength = 32;

std::string hashOf(llvm::StringRef text) {
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(text));
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string hashOfAll(const std::vector<std::string>& parts) {
  return hashOf(llvm::join(parts, llvm::StringRef("", 1)));
}

std::optional<std::string> readIfPossible(const fs::path& file) {
  try {
    return readFile(file);
  } catch (const UserError&) {
    return std::nullopt;
  }
}

} // namespace

fs::path defaultObjectCache() {
  const fs::path folder = cacheFolder();
  return folder.empty() ? folder : folder / "objects-1";
}

std::string stampOf(const fs::path& program) {
  std::error_code ignored;
  return fmt::format("{} {} {}", fs::canonical(program, ignored).string(),
                     fs::file_size(program, ignored),
                     fs::last_write_time(program, ignored).time_since_epoch().count());
}

const std::string& ObjectCache::hashOfFile(const fs::path& file) {
  const std::lock_guard lock(mutex_);
  const auto [entry, isNew] = hashes_.try_emplace(file);
  if (isNew)
    if (const auto text = readIfPossible(file)) entry->second = hashOf(*text);
  return entry->second;
}

const std::set<std::string>& ObjectCache::namesIn(const fs::path& folder) {
  const std::lock_guard lock(mutex_);
  const auto [entry, isNew] = listings_.try_emplace(folder);
  if (std::error_code ignored; isNew)
    for (const fs::path& file : fs::directory_iterator(folder, ignored))
      entry->second.insert(file.filename());
  return entry->second;
}

std::string ObjectCache::nameOf(const Key& key) {
  return hashOf(hashOfAll(key.command) + hashOfFile(key.directory / key.source));
}

std::string ObjectCache::fingerprintOf(const Key& key, const std::vector<fs::path>& files) {
  std::set<std::string> folders(key.includeFolders.begin(), key.includeFolders.end());
  std::vector<std::string> parts;
  // Each way in which a header may have been named, by its first part.
  std::multimap<std::string, std::string> tails;
  for (const fs::path& spelled : files) {
    const fs::path file = key.directory / spelled;
    parts.push_back(hashOfFile(file));
    const std::string& path = file.native();
    if (!path.starts_with("/usr/")) folders.insert(file.parent_path());
    for (size_t at = 0; (at = path.find('/', at) + 1) != 0;)
      tails.emplace(path.substr(at, path.find('/', at) - at), path.substr(at));
  }
  for (const fs::path folder : folders)
    for (const std::string& name : namesIn(folder))
      for (auto [tail, end] = tails.equal_range(name); tail != end; ++tail)
        if (std::error_code ignored; fs::exists(folder / tail->second, ignored))
          parts.push_back(folder / tail->second);
  return hashOfAll(parts);
}

std::optional<std::string> ObjectCache::read(const std::string& name) const {
  if (folder_.empty()) return std::nullopt;
  const std::optional<std::string> entry = readIfPossible(folder_ / name);
  if (!entry || !entry->starts_with(hashOf(llvm::StringRef(*entry).substr(hashLength))))
    return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(folder_ / name, fs::file_time_type::clock::now(), ignored);
  return entry->substr(hashLength);
}

void ObjectCache::write(const std::string& name, const std::string& contents) const {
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

void ObjectCache::shrink() const {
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

// An entry is a line with the fingerprint, a line for each file, an empty line, and the object.

std::optional<Compiled> ObjectCache::find(const Key& key) {
  const std::optional<std::string> entry = read(nameOf(key));
  if (!entry) return std::nullopt;
  const auto [head, object] = llvm::StringRef(*entry).split("\n\n");
  const auto [fingerprint, lines] = head.split('\n');
  Compiled compiled{object.str()};
  for (const llvm::StringRef file : llvm::split(lines, '\n'))
    compiled.files.emplace_back(file.str());
  if (fingerprint != fingerprintOf(key, compiled.files)) return std::nullopt;
  return compiled;
}

void ObjectCache::store(const Key& key, const Compiled& compiled, fs::file_time_type start) {
  if (folder_.empty()) return;
  std::string entry = fingerprintOf(key, compiled.files) + '\n';
  for (const fs::path& file : compiled.files) {
    std::error_code error;
    const fs::file_time_type changed = fs::last_write_time(key.directory / file, error);
    if (error || (changed >= start && changed <= fs::file_time_type::clock::now())) return;
    entry += file.native() + '\n';
  }
  write(nameOf(key), entry + '\n' + compiled.object);
}

std::string ObjectCache::remember(const std::vector<std::string>& key,
                                  const std::function<std::string()>& compute) {
  const std::string name = hashOfAll(key);
  if (std::optional<std::string> known = read(name)) return std::move(*known);
  const std::string value = compute();
  if (!value.empty()) write(name, value);
  return value;
}

} // namespace breakpath::debugger
