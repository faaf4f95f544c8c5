// The runtime under the debugger. The process that breakpath started stays in the constructor as a
// pristine parent. Each launch is a fork of it, and so has the same addresses.
#include "debugger/runtime/heap.h"
#include "debugger/runtime/runtime.h"

#include <cctype>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <link.h>
#include <linux/userfaultfd.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

extern "C" {
#pragma GCC visibility push(hidden)
void breakpathResume();
void breakpathResumeEnd();
void breakpathRunRemoteCalls();
void breakpathStopped();
#pragma GCC visibility pop
__attribute__((weak)) void __asan_init();
__attribute__((weak)) void __msan_init();
__attribute__((weak)) void __tsan_init();
[[noreturn]] void __chk_fail();
off_t __lseek(int descriptor, off_t offset, int whence);
ssize_t __read(int descriptor, void* buffer, size_t size);
}

namespace breakpath::runtime {
namespace {

static_assert(controlAddress == 0x220000000000 && offsetof(Control, resume) == 0, "see resume.S");

template <typename T>
uint64_t addressOf(T* pointer) {
  return reinterpret_cast<uint64_t>(pointer);
}

int writeTracker() { return control().description.firstOwnDescriptor + 1; }

/// Lowers a soft limit to `most`, and gives what it is then.
uint64_t capLimit(int resource, uint64_t most) {
  rlimit limit{};
  kernel(SYS_getrlimit, resource, &limit);
  if (limit.rlim_cur > most) limit.rlim_cur = most;
  kernel(SYS_setrlimit, resource, &limit);
  return limit.rlim_cur;
}

/// A stack that never grows is one mapping less to watch, and all of it can be written from
/// outside.
void growStack() {
  const char* topmost = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  while (*topmost) ++topmost;
  const uint64_t size = pageFloor(capLimit(RLIMIT_STACK, 64 << 20));
  // The kernel fails where a store of ours would crash.
  kernel(SYS_getcwd, pageCeiling(addressOf(topmost) + sizeof(void*)) - size, pageSize);
}

void describeLibrary() {
  Description& description = control().description;
  description.resume = addressOf(breakpathResume);
  description.resumeEnd = addressOf(breakpathResumeEnd);
  description.makeRemoteCalls = addressOf(breakpathRunRemoteCalls);
  description.stopped = addressOf(breakpathStopped);
  description.consumption = addressOf(&consumption());
  description.openings = addressOf(&openings());
  description.environment = addressOf(&environ);
  description.threadPointer = addressOf(__builtin_thread_pointer());
  description.errorNumber = addressOf(&errno);
  description.streams[0] = addressOf(stdin);
  description.streams[1] = addressOf(stdout);
  description.streams[2] = addressOf(stderr);
  description.characterClasses = addressOf(__ctype_b_loc());
  description.lowerCaseTable = addressOf(__ctype_tolower_loc());
  description.upperCaseTable = addressOf(__ctype_toupper_loc());
  description.replacesAllocator = __asan_init || __msan_init || __tsan_init;
  description.firstOwnDescriptor = static_cast<int>(capLimit(RLIMIT_NOFILE, 1024)) - 2;
}

int trackVariables(dl_phdr_info* module, size_t, void*) {
  for (unsigned i = 0; i < module->dlpi_phnum; ++i) {
    const ElfW(Phdr)& segment = module->dlpi_phdr[i];
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W))
      trackWrites(module->dlpi_addr + segment.p_vaddr, segment.p_memsz);
  }
  return 0;
}

/// Needs Linux 6.7. Without it, checkpoints compare every page that was ever touched.
void startTrackingWrites() {
  constexpr uint64_t protectUnpopulated = 1 << 13;
  constexpr uint64_t resolveInKernel = 1 << 15;
  const long tracker = kernel(SYS_userfaultfd, UFFD_USER_MODE_ONLY);
  uffdio_api features{UFFD_API, protectUnpopulated | resolveInKernel, 0};
  if (kernel(SYS_ioctl, tracker, UFFDIO_API, &features) == 0)
    kernel(SYS_dup2, tracker, writeTracker());
  kernel(SYS_close, tracker);
  trackWrites(programArena.base, Arena::span);
  trackWrites(libraryArena.base, Arena::span);
  dl_iterate_phdr(trackVariables, nullptr);
}

/// Returns only in a child. When breakpath is gone, however it went, nothing is left behind.
void forkOnRequest() {
  const long parent = kernel(SYS_getpid);
  for (long child = 0;;) {
    const bool requested = awaitTurn();
    if (child > 0) kernel(SYS_kill, child, SIGKILL);
    if (child > 0) kernel(SYS_wait4, child);
    if (!requested) break;
    child = kernel(SYS_fork);
    if (child < 0) failToStart("fork", child);
    if (child == 0) {
      kernel(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
      if (kernel(SYS_getppid) != parent) break;
      return;
    }
  }
  emptyScratchFolder();
  kernel(SYS_rmdir, control().scratchFolder);
  kernel(SYS_exit_group, 0);
}

__attribute__((constructor)) void startDebugged(int, char** arguments, char** environment) {
  describeLibrary();
  mapArenas();
  start(environment);
  describeStrings(arguments, environment);
  // Standard error was a file until now, to catch the loader's complaints.
  kernel(SYS_dup2, STDOUT_FILENO, STDERR_FILENO);
  kernel(SYS_dup2, STDIN_FILENO, control().description.firstOwnDescriptor);
  // One touch must not make 512 pages to compare.
  kernel(SYS_prctl, PR_SET_THP_DISABLE, 1);
  capLimit(RLIMIT_CORE, 0);
  capLimit(RLIMIT_FSIZE, 64 << 20);
  growStack();

  forkOnRequest();
  // lldb-server is no ancestor of ours, but descends from breakpath.
  kernel(SYS_prctl, PR_SET_PTRACER, control().supervisor);
  startTrackingWrites();
  installFilter(0);
  control().child = static_cast<int>(kernel(SYS_getpid));
  passTurn();
  kernel(SYS_close, channelDescriptor);
  const timespec moment{0, 2'000'000};
  while (!__atomic_load_n(&control().attached, __ATOMIC_ACQUIRE)) kernel(SYS_nanosleep, &moment);
  breakpathPause(Event::Started);
}

} // namespace

bool isDebugged() { return true; }
bool isCoverageOutput(const char*, bool) { return false; }

void trackWrites(uint64_t address, uint64_t size) {
  if (size < smallestTrackedSize) return;
  const uint64_t begin = pageFloor(address);
  uffdio_register range{{begin, pageCeiling(address + size) - begin}, UFFDIO_REGISTER_MODE_WP, 0};
  kernel(SYS_ioctl, writeTracker(), UFFDIO_REGISTER, &range);
}

extern "C" void breakpathDoRemoteCalls() {
  uint64_t done = 0;
  for (; done < control().remoteCallCount; ++done) {
    const RemoteSystemCall& remoteCall = control().remoteCalls[done];
    const uint64_t* words = remoteCall.arguments;
    if (kernel(remoteCall.number, words[0], words[1], words[2], words[3], words[4], words[5]) !=
        remoteCall.expected)
      break;
  }
  breakpathStop(Event::RemoteCallsDone, done);
}

BREAKPATH_EXPORT ssize_t read(int descriptor, void* buffer, size_t size) {
  if (descriptor == STDIN_FILENO && openingOf(descriptor).kind == Opening::None)
    ++consumption().readCalls;
  return __read(descriptor, buffer, size);
}

/// The filter cannot tell this from the seeks that stdio makes for itself.
BREAKPATH_EXPORT off_t lseek(int descriptor, off_t offset, int whence) noexcept {
  if (const Opening opening = openingOf(descriptor); opening.isInput()) noteUse(opening.source);
  noteSeekInOwnFile(descriptor);
  return __lseek(descriptor, offset, whence);
}
BREAKPATH_EXPORT off_t lseek64(int, off_t, int) noexcept __attribute__((alias("lseek")));

BREAKPATH_EXPORT char* getenv(const char* name) noexcept {
  for (char** entry = environ; entry && *entry && *name; ++entry) {
    const char* rest = after(*entry, name);
    if (!rest || *rest != '=') continue;
    for (unsigned number = 0; number < control().sourceCount; ++number)
      if (control().description.strings[number] == addressOf(*entry)) noteUse(number);
    return const_cast<char*>(rest + 1);
  }
  return nullptr;
}
BREAKPATH_EXPORT char* secure_getenv(const char*) noexcept __attribute__((alias("getenv")));

BREAKPATH_EXPORT ssize_t __read_chk(int descriptor, void* buffer, size_t size, size_t room) {
  if (size > room) __chk_fail();
  return read(descriptor, buffer, size);
}

} // namespace breakpath::runtime
