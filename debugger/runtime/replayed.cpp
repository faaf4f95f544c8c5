// The runtime without a debugger, beside the real allocator and whatever the build has added.
#include "debugger/runtime/fork_server.h"
#include "debugger/runtime/runtime.h"

#include <pthread.h>

/// Every sanitizer has it.
extern "C" __attribute__((weak)) void __sanitizer_set_death_callback(void (*)());

namespace breakpath::runtime {
namespace {

const char* profilePattern;
const char* gcovPrefix;

bool contains(const char* text, const char* part) {
  for (; *text; ++text)
    if (after(text, part)) return true;
  return false;
}

bool endsWith(const char* text, const char* suffix) {
  for (; *text; ++text)
    if (equal(text, suffix)) return true;
  return false;
}

/// Whether `path` is what `pattern` names, or with `folder` leads to it. A `%` stands for the rest.
bool fits(const char* path, const char* pattern, bool folder) {
  if (!pattern || !*pattern) return false;
  const char* start = pattern;
  for (; *path && *path == *pattern; ++path) ++pattern;
  if (*pattern == '%') return pattern != start;
  return !*path && (folder || !*pattern);
}

__attribute__((constructor)) void startReplayed(int, char** arguments, char** environment) {
  // If breakpath is gone already, start() finds out.
  dieWithParent();
  pthread_atfork(nullptr, nullptr, dieWithParent);
  start(environment);
  moveStringsToHeap(arguments, environment);
  for (char** entry = environment; *entry; ++entry) {
    if (const char* value = after(*entry, "LLVM_PROFILE_FILE=")) profilePattern = value;
    if (const char* value = after(*entry, "GCOV_PREFIX=")) gcovPrefix = value;
  }
  // Profiles that are named by the process's number must not replace each other.
  if (!profilePattern || !contains(profilePattern, "%p")) disguiseProcessNumber();
  installFilter(reinterpret_cast<uint64_t>(__sanitizer_set_death_callback));
  passTurn();
  if (control().isForkServer) serveForks();
  kernel(SYS_close, channelDescriptor);
}

} // namespace

bool isDebugged() { return false; }
void trackWrites(uint64_t, uint64_t) {}

bool isCoverageOutput(const char* path, bool folder) {
  if (const char* own = control().fuzzerFolder; *own)
    return !folder && after(path, own) && !contains(after(path, own), "..");
  // Only `replay` is meant to count toward the user's own coverage.
  if (control().isForkServer) return false;
  if (fits(path, profilePattern, folder)) return true;
  if (folder) return fits(path, gcovPrefix, true) || (gcovPrefix && after(path, gcovPrefix));
  return endsWith(path, ".gcda") || endsWith(path, ".profraw");
}

} // namespace breakpath::runtime
