#include "support/files.h"

#include "support/descriptor.h"
#include "support/error.h"
#include "support/size.h"

#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

namespace breakpath {
namespace {

[[noreturn]] void fail(std::string_view verb, const std::filesystem::path& path) {
  const int error = errno;
  throw UserError(fmt::format("cannot {} {}: {}", verb, path.string(), std::strerror(error)),
                  error == ENOSPC ? "free some space" : "check the path and its permissions");
}

} // namespace

bool isPresent(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

std::string readFile(const std::filesystem::path& path, uint64_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) fail("read", path);
  const bool mayFit = std::cmp_less_equal(status.st_size, limit);
  std::string contents;
  // One byte more shows that a pipe holds too much.
  if (mayFit && !file.readUpTo(contents, std::max(limit, limit + 1))) fail("read", path);
  if (!mayFit || contents.size() > limit)
    throw UserError(fmt::format("{} is larger than {}, the limit for such a file", path.string(),
                                formatSize(limit)),
                    "check that it is the file you mean");
  return contents;
}

std::optional<std::string> readIfPossible(const std::filesystem::path& path) {
  try {
    return readFile(path);
  } catch (const UserError&) {
    return std::nullopt;
  }
}

void writeFile(const std::filesystem::path& path, std::string_view contents) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (file.get() < 0 || !file.writeAll(contents) || close(file.release()) != 0) fail("write", path);
}

void replaceFile(const std::filesystem::path& path, std::string_view contents) {
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(path, error);
  // A device or a pipe has no contents to lose, and one may write a file in a read-only folder.
  if (error || !std::filesystem::is_regular_file(real, error) || access(real.c_str(), W_OK) != 0 ||
      access(real.parent_path().c_str(), W_OK) != 0)
    return writeFile(path, contents);
  std::string draft = real.parent_path() / ".breakpath-XXXXXX";
  Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (file.get() < 0) fail("write", path);
  fchmod(file.get(), static_cast<mode_t>(std::filesystem::status(real, error).permissions()));
  if (file.writeAll(contents) && close(file.release()) == 0 &&
      rename(draft.c_str(), real.c_str()) == 0)
    return;
  const int cause = errno;
  unlink(draft.c_str());
  errno = cause;
  fail("write", path);
}

std::filesystem::path inCacheFolder(std::string_view name) {
  for (const auto& [variable, folder] :
       {std::pair{"XDG_CACHE_HOME", "breakpath"}, {"HOME", ".cache/breakpath"}})
    if (const char* value = std::getenv(variable); value && *value == '/')
      return std::filesystem::path(value) / folder / name;
  return {};
}

} // namespace breakpath
