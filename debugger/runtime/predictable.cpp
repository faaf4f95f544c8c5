// Library functions whose own results the interpreter could not predict.
#include "debugger/runtime/runtime.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cwchar>

namespace breakpath::runtime {

/// How far from zero glibc's result is depends on the processor and on the addresses.
BREAKPATH_EXPORT int memcmp(const void* left, const void* right, size_t size) noexcept {
  const auto* first = static_cast<const unsigned char*>(left);
  const auto* second = static_cast<const unsigned char*>(right);
  const auto wordAt = [](const unsigned char* bytes) {
    uint64_t word = 0;
    __builtin_memcpy(&word, bytes, sizeof word);
    return word;
  };
  size_t at = 0;
  while (size - at >= sizeof(uint64_t) && wordAt(first + at) == wordAt(second + at))
    at += sizeof(uint64_t);
  while (at < size && first[at] == second[at]) ++at;
  return at < size ? first[at] - second[at] : 0;
}

BREAKPATH_EXPORT int bcmp(const void* left, const void* right, size_t size) noexcept
    __attribute__((alias("memcmp")));

BREAKPATH_EXPORT int wcsncmp(const wchar_t* left, const wchar_t* right, size_t limit) noexcept {
  for (size_t at = 0; at < limit; ++at) {
    if (left[at] != right[at]) return left[at] < right[at] ? -1 : 1;
    if (left[at] == 0) break;
  }
  return 0;
}

BREAKPATH_EXPORT int wcscmp(const wchar_t* left, const wchar_t* right) noexcept {
  return wcsncmp(left, right, ~size_t{0});
}

/// glibc's would put the line in the library's arena. The sizes are those that it would choose.
BREAKPATH_EXPORT ssize_t breakpathGetdelim(char** line, size_t* size, int delimiter,
                                           FILE* stream) __asm__("getdelim");
BREAKPATH_EXPORT ssize_t breakpathGetline(char** line, size_t* size,
                                          FILE* stream) __asm__("getline");

ssize_t breakpathGetdelim(char** line, size_t* size, int delimiter, FILE* stream) {
  constexpr size_t firstSize = 120;
  if (!line || !size) return errno = EINVAL, -1;
  char* text = nullptr;
  size_t room = 0;
  ssize_t length = __getdelim(&text, &room, delimiter, stream);
  const size_t needed = length + 1;
  const size_t oldSize = *line ? *size : 0;
  size_t newSize = oldSize > 0 ? oldSize : firstSize;
  while (newSize < needed) newSize *= 2;
  void* buffer = newSize == oldSize ? *line : realloc(oldSize > 0 ? *line : nullptr, newSize);
  if (buffer) {
    *line = static_cast<char*>(memcpy(buffer, text, needed));
    *size = newSize;
  }
  free(text);
  return buffer ? length : -1;
}

ssize_t breakpathGetline(char** line, size_t* size, FILE* stream) {
  return breakpathGetdelim(line, size, '\n', stream);
}

BREAKPATH_EXPORT wchar_t* wcsdup(const wchar_t* text) noexcept {
  const size_t size = (wcslen(text) + 1) * sizeof(wchar_t);
  void* copy = malloc(size);
  return static_cast<wchar_t*>(copy ? memcpy(copy, text, size) : nullptr);
}

/// The standard streams of C++ stay on top of stdio, which takes no more input than is asked for.
BREAKPATH_EXPORT bool syncWithStdio(bool) __asm__("_ZNSt8ios_base15sync_with_stdioEb");
BREAKPATH_EXPORT bool syncWithStdio(bool) { return true; }

} // namespace breakpath::runtime
