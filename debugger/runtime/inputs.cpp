// Serves input functions from the test, and keeps standard input out of stdio's buffer.
#include "debugger/runtime/runtime.h"

#include <cstdio>
#include <cstdlib>

// The C library's other names for the functions that are replaced below.
extern "C" int _IO_setvbuf(FILE* stream, char* buffer, int mode, size_t size);
extern "C" FILE* _IO_fdopen(int descriptor, const char* mode);
extern "C" void _IO_setbuffer(FILE* stream, char* buffer, size_t size);

namespace breakpath::runtime {
namespace {

Consumption consumed;

} // namespace

Consumption& consumption() { return consumed; }

void unbufferStandardInput() { _IO_setvbuf(stdin, nullptr, _IONBF, 0); }

void bufferStandardInput() {
  static char buffer[BUFSIZ];
  _IO_setvbuf(stdin, buffer, _IOFBF, sizeof buffer);
}

extern "C" uint64_t breakpathNextInput(unsigned function) {
  const uint64_t call = __atomic_fetch_add(&consumed.calls[function], 1, __ATOMIC_RELAXED);
  const auto& results = control().resultsOf[function];
  return call < results.count ? control().results[results.first + call] : 0;
}

BREAKPATH_EXPORT int rand() noexcept {
  return static_cast<int>(breakpathNextInput(numberOf("rand")));
}
BREAKPATH_EXPORT long random() noexcept {
  return static_cast<long>(breakpathNextInput(numberOf("random")));
}
BREAKPATH_EXPORT long lrand48() noexcept {
  return static_cast<long>(breakpathNextInput(numberOf("lrand48")));
}
BREAKPATH_EXPORT long mrand48() noexcept {
  return static_cast<long>(breakpathNextInput(numberOf("mrand48")));
}
BREAKPATH_EXPORT int rand_r(unsigned*) noexcept {
  return static_cast<int>(breakpathNextInput(numberOf("rand_r")));
}

/// A second stream on standard input would read ahead.
BREAKPATH_EXPORT FILE* fdopen(int descriptor, const char* mode) noexcept {
  const bool isStandard =
      descriptor == 0 && stdin->_fileno == 0 && openingOf(0).kind == Opening::None;
  return isStandard && (equal(mode, "r") || equal(mode, "rb")) ? stdin
                                                               : _IO_fdopen(descriptor, mode);
}

BREAKPATH_EXPORT int setvbuf(FILE* stream, char* buffer, int mode, size_t size) noexcept {
  return stream == stdin ? 0 : _IO_setvbuf(stream, buffer, mode, size);
}
BREAKPATH_EXPORT void setbuffer(FILE* stream, char* buffer, size_t size) noexcept {
  if (stream != stdin) _IO_setbuffer(stream, buffer, size);
}
BREAKPATH_EXPORT void setbuf(FILE* stream, char* buffer) noexcept {
  if (stream != stdin) _IO_setbuffer(stream, buffer, BUFSIZ);
}
BREAKPATH_EXPORT void setlinebuf(FILE* stream) noexcept {
  if (stream != stdin) _IO_setvbuf(stream, nullptr, _IOLBF, 0);
}

} // namespace breakpath::runtime
