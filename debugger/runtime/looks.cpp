// These see standard input without moving in it. The filter lets them pass, and could not tell the
// program's `fstat` from the one that stdio makes for itself.
#include "debugger/runtime/runtime.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

extern "C" ssize_t __pread64(int descriptor, void* buffer, size_t size, off_t offset);

namespace breakpath::runtime {

BREAKPATH_EXPORT int fstat(int descriptor, struct stat* status) noexcept {
  noteLookAt(descriptor);
  // Or else `AT_FDCWD` would be taken for a folder.
  return fstatat(descriptor < 0 ? -1 : descriptor, "", status, AT_EMPTY_PATH);
}
BREAKPATH_EXPORT int fstat64(int, struct stat64*) noexcept __attribute__((alias("fstat")));

BREAKPATH_EXPORT ssize_t pread(int descriptor, void* buffer, size_t size, off_t offset) {
  noteLookAt(descriptor);
  return __pread64(descriptor, buffer, size, offset);
}
BREAKPATH_EXPORT ssize_t pread64(int, void*, size_t, off_t) __attribute__((alias("pread")));

} // namespace breakpath::runtime
