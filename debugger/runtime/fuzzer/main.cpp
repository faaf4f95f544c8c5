// The fuzzer: libFuzzer and AddressSanitizer around the program, which is preloaded as a library.
//
// It calls the program's `main` for each input, and comes back from `exit` and from crashes by a
// jump. debugger/fuzzing/fuzzer.h is the other end.
#include "debugger/runtime/fuzzer/large_blocks.h"
#include "debugger/runtime/fuzzer/snapshot.h"
#include "debugger/runtime/fuzzing.h"
#include "debugger/runtime/runtime.h"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <iostream>
#include <random>
#include <span>
#include <sys/mman.h>
#include <unistd.h>
#include <utility>

extern "C" {
int LLVMFuzzerRunDriver(int* count, char*** arguments, int (*run)(const uint8_t*, size_t));
size_t LLVMFuzzerMutate(uint8_t* bytes, size_t size, size_t greatest);
void* __asan_get_report_pc();
/// Unpoisons the frames that are being left. The program calls it itself before `exit`.
void __asan_handle_no_return();
void __sanitizer_cov_8bit_counters_init(uint8_t* begin, uint8_t* end);
/// The newest stream that is open.
extern FILE* _IO_list_all;
}

namespace breakpath::runtime {
namespace {

Mailbox* mailbox;
int (*programMain)(int, char**, char**);
std::vector<char*> fixedArguments;
/// For the compiler's own jump. The sanitizer makes a system call at each `longjmp`.
void* afterRun[5];
volatile bool isInRun;
/// One for each edge of the program. libFuzzer clears them before a run.
std::span<const uint8_t> edgeCounters;
/// Each is reported once.
std::array<const void*, 251> suspectPlaces;

void copyTo(Packed& packed, const uint8_t* bytes, size_t size) {
  std::copy_n(bytes, packed.size = size, packed.bytes);
}

/// It runs in signal handlers, so it allocates nothing.
void suspect(const void* place) {
  const void*& known = suspectPlaces[reinterpret_cast<uintptr_t>(place) % suspectPlaces.size()];
  Packed* slot = mailbox ? mailbox->suspects.back() : nullptr;
  if (!slot || known == place) return;
  known = place;
  copyTo(*slot, mailbox->current.bytes, mailbox->current.size);
  ++mailbox->suspects.written;
}

void reportIfPioneer() {
  static std::vector<uint8_t> untaken(edgeCounters.size(), 0xff);
  uint8_t news = 0;
  for (size_t i = 0; i < edgeCounters.size(); ++i) news |= edgeCounters[i] & untaken[i];
  Packed* slot = news ? mailbox->pioneers.back() : nullptr;
  if (!slot) return;
  if (!findNewChanges())
    for (size_t i = 0; i < edgeCounters.size(); ++i)
      if (edgeCounters[i]) untaken[i] = 0;
  copyTo(*slot, mailbox->current.bytes, mailbox->current.size);
  ++mailbox->pioneers.written;
}

__attribute__((noinline)) void endRun() {
  if (isInRun) __builtin_longjmp(afterRun, 1);
}

void onSignal(int signal, siginfo_t*, void* context) {
  auto* place =
      reinterpret_cast<void*>(static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP]);
  if (signal == interruptSignal) {
    // Other code may hold a lock.
    Dl_info here, program;
    if (!isInRun || !dladdr(place, &here) ||
        !dladdr(reinterpret_cast<void*>(programMain), &program) ||
        here.dli_fbase != program.dli_fbase)
      return;
    place = here.dli_fbase;
  }
  // All aborts are at one instruction, so they are told apart by the depth of the stack.
  if (signal == SIGABRT)
    place = reinterpret_cast<void*>(static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RSP]);
  suspect(place);
  __asan_handle_no_return();
  endRun();
  _exit(EXIT_FAILURE);
}

/// After libFuzzer has set its own.
void catchSignals() {
  static char stack[1 << 18];
  const stack_t alternate{stack, 0, sizeof stack};
  sigaltstack(&alternate, nullptr);
  struct sigaction action{};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP, interruptSignal})
    sigaction(signal, &action, nullptr);
}

void rewindLibraries(char** arguments) {
  std::cin.clear();
  optind = 0;
  [[maybe_unused]] const int none = getopt(1, arguments, "");
}

int runInput(const uint8_t* bytes, size_t size) {
  static std::vector<char*> arguments(fixedArguments.size() + maxSources + 1);
  static bool awaitsExit = false;
  if (static bool isFirst = true; std::exchange(isFirst, false)) {
    catchSignals();
    takeSnapshot(reinterpret_cast<void*>(programMain));
    dup2(STDOUT_FILENO, STDERR_FILENO);
  }
  restoreSnapshot();
  releaseBlocks();
  copyTo(mailbox->current, bytes, size);
  ++mailbox->runs;
  std::ranges::copy(fixedArguments, arguments.begin());
  const int count =
      breakpathServeFuzzed(*mailbox, static_cast<int>(fixedArguments.size()), arguments.data());
  rewindLibraries(arguments.data());
  // The handlers that the run adds come before this one.
  if (!std::exchange(awaitsExit, true)) atexit([] { awaitsExit = false, endRun(); });
  FILE* const oldest = _IO_list_all;
  const uint32_t suspects = mailbox->suspects.written;
  isInRun = true;
  if (__builtin_setjmp(afterRun) == 0) exit(programMain(count, arguments.data(), environ));
  isInRun = false;
  while (_IO_list_all != oldest && fileno(_IO_list_all) > STDERR_FILENO) fclose(_IO_list_all);
  if (mailbox->suspects.written != suspects && findNewChanges()) suspectPlaces = {};
  reportIfPioneer();
  return 0;
}

unsigned pickField(std::minstd_rand& random) {
  uint32_t sum = 0;
  unsigned picked = 0;
  for (unsigned i = 0; i < mailbox->layout.fieldCount; ++i) {
    const uint32_t weight = mailbox->layout.fields[i].weight;
    sum += weight;
    if (weight > 0 && random() % sum < weight) picked = i;
  }
  return picked;
}

} // namespace

/// Hands over breakpath's inputs, and else has libFuzzer mutate one field.
BREAKPATH_EXPORT size_t LLVMFuzzerCustomMutator(uint8_t* bytes, size_t size, size_t,
                                                unsigned seed) {
  constexpr unsigned absentOneIn = 32;
  static FieldValue values[maxFields];
  static Packed field, whole;
  if (const Packed* given = mailbox->given.front()) {
    size = std::copy_n(given->bytes, given->size, bytes) - bytes;
    ++mailbox->given.taken;
    return size;
  }
  std::minstd_rand random(seed);
  mailbox->layout.unpack(bytes, size, values);
  const unsigned picked = pickField(random);
  copyTo(field, values[picked].bytes, values[picked].size);
  field.size = LLVMFuzzerMutate(field.bytes, field.size, mailbox->layout.fields[picked].greatest);
  // libFuzzer never makes an empty string.
  const bool isEmptied = random() % absentOneIn == 0 && mailbox->layout.fieldCount > 1;
  values[picked] = {field.bytes, isEmptied ? 0 : field.size, isEmptied && random() % 4 != 0};
  mailbox->layout.pack(values, whole);
  return std::copy_n(whole.bytes, whole.size, bytes) - bytes;
}

BREAKPATH_EXPORT void __asan_on_error() { suspect(__asan_get_report_pc()); }

// The program is linked to call these instead.
BREAKPATH_EXPORT void __wrap___sanitizer_cov_8bit_counters_init(uint8_t* begin, uint8_t* end) {
  edgeCounters = {begin, end};
  __sanitizer_cov_8bit_counters_init(begin, end);
}
BREAKPATH_EXPORT void* __wrap_malloc(size_t size) {
  return isInRun ? allocateBlock(size) : malloc(size);
}
BREAKPATH_EXPORT void __wrap___ubsan_handle_out_of_bounds(const void* place) { suspect(place); }
BREAKPATH_EXPORT int __wrap_fclose(FILE* file) {
  return file == stdin || file == stdout || file == stderr ? 0 : fclose(file);
}
BREAKPATH_EXPORT int __wrap_close(int descriptor) {
  return descriptor <= STDERR_FILENO ? 0 : close(descriptor);
}
BREAKPATH_EXPORT void __wrap__exit(int status) { exit(status); }
BREAKPATH_EXPORT bool __wrap__ZNSt8ios_base15sync_with_stdioEb(bool) { return true; }

} // namespace breakpath::runtime

/// The arguments are the mailbox, libFuzzer's flags, `--`, and the program's own with its name.
int main(int count, char** arguments) {
  using namespace breakpath::runtime;
  const int file = open(arguments[1], O_RDWR);
  void* shared = mmap(nullptr, sizeof(Mailbox), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  programMain = reinterpret_cast<decltype(programMain)>(dlsym(RTLD_NEXT, "main"));
  if (shared == MAP_FAILED || !programMain) return EXIT_FAILURE;
  close(file);
  mailbox = static_cast<Mailbox*>(shared);

  char** flags = arguments + 1;
  char** end = std::find(flags, arguments + count, std::string_view("--"));
  fixedArguments.assign(end + 1, arguments + count - mailbox->layout.inputArguments);
  int flagCount = static_cast<int>(end - flags);
  return LLVMFuzzerRunDriver(&flagCount, &flags, runInput);
}
