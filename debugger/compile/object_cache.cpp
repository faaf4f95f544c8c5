#include "debugger/compile/object_cache.h"

#include "support/files.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace breakpath::debugger {

namespace fs = std::filesystem;
using frontend::hashOf;
using frontend::hashOfAll;

const std::string& ObjectCache::hashOfFile(const std::string& file) {
  return hashes_.get(file, [&] { return frontend::hashOfContents(file); });
}

const std::set<std::string>& ObjectCache::namesIn(const std::string& folder) {
  return listings_.get(folder, [&] {
    std::set<std::string> names;
    std::error_code ignored;
    for (const fs::path& file : fs::directory_iterator(folder, ignored))
      names.insert(file.filename());
    return names;
  });
}

std::string ObjectCache::nameOf(const Key& key) {
  return hashOf(hashOfAll(key.command) + hashOfFile(key.directory / key.source));
}

std::string ObjectCache::fingerprintOf(const Key& key, const std::vector<fs::path>& files) {
  std::set<std::string> folders(key.includeFolders.begin(), key.includeFolders.end());
  std::vector<std::string> parts, paths;
  for (const fs::path& spelled : files)
    paths.push_back(spelled.is_absolute() ? spelled.native() : (key.directory / spelled).native());
  // Each way in which a header may have been named, by its first part.
  llvm::DenseMap<llvm::StringRef, std::vector<llvm::StringRef>> tails;
  for (const llvm::StringRef path : paths) {
    parts.push_back(hashOfFile(path.str()));
    if (!path.starts_with("/usr/")) folders.insert(path.rsplit('/').first.str());
    for (llvm::StringRef tail = path; !(tail = tail.split('/').second).empty();)
      tails[tail.split('/').first].push_back(tail);
  }
  for (const std::string& folder : folders)
    for (const std::string& name : namesIn(folder))
      if (const auto found = tails.find(name); found != tails.end())
        for (const llvm::StringRef tail : found->second)
          if (std::string file = folder + '/' + tail.str();
              presence_.get(file, [&] { return isPresent(file); }))
            parts.push_back(std::move(file));
  return hashOfAll(parts);
}

// An entry is a line with the fingerprint, a line for each file, an empty line, and the object.

std::optional<Compiled> ObjectCache::find(const Key& key) {
  const std::optional<std::string> entry = entries_.read(nameOf(key));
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
  std::string entry = fingerprintOf(key, compiled.files) + '\n';
  for (const fs::path& file : compiled.files) {
    std::error_code error;
    const fs::file_time_type changed = fs::last_write_time(key.directory / file, error);
    if (error || (changed >= start && changed <= fs::file_time_type::clock::now())) return;
    entry += file.native() + '\n';
  }
  entries_.write(nameOf(key), entry + '\n' + compiled.object);
}

std::string ObjectCache::remember(const std::vector<std::string>& key,
                                  const std::function<std::string()>& compute) {
  const std::string name = hashOfAll(key);
  if (std::optional<std::string> known = entries_.read(name)) return std::move(*known);
  const std::string value = compute();
  if (!value.empty()) entries_.write(name, value);
  return value;
}

} // namespace breakpath::debugger
