#include "support/files.h"

#include "support/error.h"
#include "support/size.h"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

namespace breakpath {
namespace {

[[noreturn]] void fail(std::string_view verb, const std::filesystem::path& path, int descriptor) {
  const int error = errno;
  if (descriptor >= 0) close(descriptor);
  throw UserError(fmt::format("cannot {} {}: {}", verb, path.string(), std::strerror(error)),
                  error == ENOSPC ? "free some space" : "check the path and its permissions");
}

} // namespace

std::string readFile(const std::filesystem::path& path, uint64_t limit) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) fail("read", path, file);
  const auto refuseIfOver = [&](uint64_t size) {
    if (size <= limit) return;
    close(file);
    throw UserError(fmt::format("{} is larger than {}, the limit for such a file", path.string(),
                                formatSize(limit)),
                    "check that it is the file you mean");
  };
  if (struct stat status{}; fstat(file, &status) == 0) refuseIfOver(status.st_size);
  std::string contents;
  std::array<char, 65536> block;
  while (const ssize_t count = read(file, block.data(), block.size())) {
    if (count < 0 && errno != EINTR) fail("read", path, file);
    if (count > 0) contents.append(block.data(), count);
    refuseIfOver(contents.size());
  }
  close(file);
  return contents;
}

void writeFile(const std::filesystem::path& path, std::string_view contents) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file < 0) fail("write", path, file);
  while (!contents.empty()) {
    const ssize_t count = write(file, contents.data(), contents.size());
    if (count < 0 && errno != EINTR) fail("write", path, file);
    if (count > 0) contents.remove_prefix(count);
  }
  if (close(file) != 0) fail("write", path, -1);
}

TemporaryFolder::TemporaryFolder() {
  const char* parent = std::getenv("TMPDIR");
  std::string name = fmt::format("{}/breakpath-XXXXXX", parent && *parent ? parent : "/tmp");
  if (!mkdtemp(name.data())) fail("create", name, -1);
  path_ = std::filesystem::canonical(name);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

} // namespace breakpath
