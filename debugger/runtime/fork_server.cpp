#include "debugger/runtime/fork_server.h"

#include "debugger/runtime/runtime.h"

#include <csignal>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

namespace breakpath::runtime {
namespace {

/// More would take longer to copy than to fork.
constexpr uint64_t mostBytes = 4 << 20;
constexpr uint64_t stackBytes = 128 << 10;

/// How a middle process exits.
enum Ending : uint8_t { NoMoreTurns = 100, Served, ServedOnce, Unfit };

/// Where a child goes on. It is one of the compiler's own buffers, which need no library.
void* programStart[5];
long statistics;
/// Those that the program may run on.
cpu_set_t usualCores;

void copy(uint64_t to, uint64_t from, uint64_t size) {
  asm volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

uint64_t mapBytes(uint64_t size) {
  return kernel(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

uint64_t takeNumber(const char*& text, unsigned base) {
  uint64_t number = 0;
  for (; *text != ' ' && *text != '-' && *text != '\n'; ++text)
    number = number * base + (*text <= '9' ? *text - '0' : *text - 'a' + 10);
  ++text;
  return number;
}

/// It changes when pages are mapped, unmapped or protected.
uint64_t countMappedPages(long file) {
  constexpr int writableField = 5;
  char line[256];
  if (kernel(SYS_pread64, file, line, sizeof line, 0) <= 0) return 0;
  const char* at = line;
  const uint64_t all = takeNumber(at, 10);
  for (int field = 1; field < writableField; ++field) takeNumber(at, 10);
  return all << 32 ^ takeNumber(at, 10);
}

/// Of all private memory that can be written. Its own is shared, and so is left out.
class Snapshot {
public:
  /// False if there is too much.
  bool take() {
    copy_ = mapBytes(mostBytes);
    const long maps = kernel(SYS_open, "/proc/self/maps", O_RDONLY);
    if (static_cast<long>(copy_) < 0 || maps < 0) return false;
    uint64_t size = 0;
    for (long more; (more = kernel(SYS_read, maps, copy_ + size, mostBytes - 1 - size)) > 0;)
      size += more;
    kernel(SYS_close, maps);
    if (!findRegions(reinterpret_cast<const char*>(copy_))) return false;
    forEachRegion([](uint64_t live, uint64_t kept, uint64_t bytes) { copy(kept, live, bytes); });
    return kernel(SYS_mprotect, copy_, mostBytes, PROT_READ) == 0;
  }

  void restore() const { forEachRegion(copy); }

private:
  static constexpr unsigned mostRegions = 256;

  bool findRegions(const char* line) {
    uint64_t total = 0;
    while (*line) {
      const uint64_t begin = takeNumber(line, 16);
      const uint64_t end = takeNumber(line, 16);
      if (line[1] == 'w' && line[3] == 'p') {
        total += end - begin;
        if (count_ == mostRegions || total > mostBytes) return false;
        regions_[count_++] = {begin, end};
      }
      while (*line && *line != '\n') ++line;
      if (*line) ++line;
    }
    return true;
  }

  template <typename Visit>
  void forEachRegion(Visit visit) const {
    uint64_t kept = copy_;
    for (unsigned i = 0; i < count_; kept += regions_[i].end - regions_[i].begin, ++i)
      visit(regions_[i].begin, kept, regions_[i].end - regions_[i].begin);
  }

  CodeRange regions_[mostRegions];
  unsigned count_ = 0;
  uint64_t copy_ = 0;
};

int startChild(void*) {
  kernel(SYS_close, statistics);
  kernel(SYS_sched_setaffinity, 0, sizeof usualCores, &usualCores);
  __builtin_longjmp(programStart, 1);
}

/// See core_pin.h. The child starts there too, and is then free to move.
void followSupervisor() {
  cpu_set_t cores{};
  kernel(SYS_sched_getaffinity, control().supervisor, sizeof cores, &cores);
  kernel(SYS_sched_setaffinity, 0, sizeof cores, &cores);
}

/// The middle process. Between a run and the restoring, it can rely on its own stack only.
int serveFromSnapshot(void* childStack) {
  dieWithParent();
  Control& shared = control();
  const long file = statistics = kernel(SYS_open, "/proc/self/statm", O_RDONLY);
  const long heapEnd = kernel(SYS_brk, 0);
  Snapshot snapshot;
  if (file < 0 || !snapshot.take()) return Unfit;
  const uint64_t pages = countMappedPages(file);
  for (Ending ending = ServedOnce; awaitTurn(); ending = Served) {
    followSupervisor();
    shared.childStatus = Control::lostRun;
    const int child = clone(startChild, childStack, CLONE_VM | SIGCHLD, nullptr);
    if (child > 0) kernel(SYS_wait4, child, &shared.childStatus);
    kernel(SYS_brk, heapEnd);
    const bool isAsBefore = countMappedPages(file) == pages;
    if (isAsBefore) snapshot.restore();
    passTurn();
    if (child < 0) return Unfit;
    if (!isAsBefore) return ending;
  }
  return NoMoreTurns;
}

/// For as long as that pays. False if there are no more turns.
bool serveThroughMiddleProcesses() {
  constexpr int mostInVain = 4;
  const uint64_t stacks = mapBytes(2 * stackBytes);
  for (int inVain = 0; inVain < mostInVain && static_cast<long>(stacks) > 0;) {
    const int middle = clone(serveFromSnapshot, reinterpret_cast<void*>(stacks + 2 * stackBytes),
                             SIGCHLD, reinterpret_cast<void*>(stacks + stackBytes));
    int status = 0;
    if (middle < 0 || kernel(SYS_wait4, middle, &status) < 0) break;
    // Before Linux 5.16, a crash takes along all processes that share the memory.
    if (!WIFEXITED(status)) {
      control().childStatus = Control::lostRun;
      passTurn();
      break;
    }
    if (WEXITSTATUS(status) == NoMoreTurns) return false;
    if (WEXITSTATUS(status) == Unfit) break;
    inVain = WEXITSTATUS(status) == ServedOnce ? inVain + 1 : 0;
  }
  return true;
}

} // namespace

void dieWithParent() { kernel(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL); }

void serveForks() {
  constexpr rlimit noCore{0, 0};
  constexpr rlimit mostOutput{64 << 20, 64 << 20};
  kernel(SYS_setrlimit, RLIMIT_CORE, &noCore);
  kernel(SYS_setrlimit, RLIMIT_FSIZE, &mostOutput);
  kernel(SYS_sched_getaffinity, 0, sizeof usualCores, &usualCores);
  if (__builtin_setjmp(programStart) != 0) return dieWithParent();
  if (serveThroughMiddleProcesses())
    while (awaitTurn()) {
      const long child = kernel(SYS_fork);
      if (child < 0) failToStart("fork", child);
      if (child == 0) return dieWithParent();
      kernel(SYS_wait4, child, &control().childStatus);
      passTurn();
    }
  kernel(SYS_exit_group, 0);
}

} // namespace breakpath::runtime
