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

void writeFile(const std::filesystem::path& path, std::string_view contents) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (file.get() < 0 || !file.writeAll(contents) || close(file.release()) != 0) fail("write", path);
}

std::filesystem::path cacheFolder() {
  for (const auto& [variable, name] :
       {std::pair{"XDG_CACHE_HOME", "breakpath"}, {"HOME", ".cache/breakpath"}})
    if (const char* value = std::getenv(variable); value && *value == '/')
      return std::filesystem::path(value) / name;
  return {};
}

TemporaryFolder::TemporaryFolder() {
  const char* parent = std::getenv("TMPDIR");
  std::string name = fmt::format("{}/breakpath-XXXXXX", parent && *parent ? parent : "/tmp");
  if (!mkdtemp(name.data())) fail("create", name);
  path_ = std::filesystem::canonical(name);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

} // namespace breakpath
