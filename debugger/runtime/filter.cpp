// The seccomp filter. Harmless system calls pass; any other raises SIGSYS, whose handler serves it.
#include "debugger/runtime/runtime.h"

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>

namespace breakpath::runtime {
namespace {

// clang-format off
/// These change nothing but memory, offsets, and files that the program was let to open.
constexpr unsigned harmless[] = {
    SYS_read, SYS_write, SYS_lseek, SYS_fstat, SYS_rt_sigreturn, SYS_futex, SYS_readv, SYS_writev,
    SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev, SYS_sendfile, SYS_copy_file_range,
    SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_flock, SYS_fadvise64, SYS_getdents,  SYS_statfs, SYS_fstatfs, SYS_getxattr, SYS_lgetxattr,
    SYS_getpid, SYS_gettid, SYS_getppid, SYS_getpgrp, SYS_getpgid, SYS_getsid, SYS_getuid,
    SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups,
    SYS_getrlimit, SYS_getrusage, SYS_getpriority, SYS_getitimer, SYS_getcpu, SYS_uname,
    SYS_sysinfo, SYS_times, SYS_time, SYS_gettimeofday, SYS_clock_gettime, SYS_clock_getres,
    SYS_sched_yield, SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler,
    SYS_sched_get_priority_max, SYS_sched_get_priority_min, SYS_set_robust_list, SYS_rseq,
    SYS_set_tid_address, SYS_restart_syscall, SYS_pause, SYS_rt_sigpending, SYS_wait4, SYS_waitid,
    SYS_msync, SYS_mincore, SYS_mlock, SYS_munlock, SYS_recvfrom, SYS_recvmsg, SYS_shutdown,
    SYS_getsockname, SYS_getpeername, SYS_getsockopt, SYS_setsockopt, SYS_epoll_ctl, SYS_epoll_wait};

/// Only rewinding and the debugger mind these.
constexpr unsigned harmlessInReplay[] = {
    SYS_mmap, SYS_munmap, SYS_mprotect, SYS_mremap, SYS_madvise, SYS_brk, SYS_close, SYS_close_range,
    SYS_dup, SYS_dup2, SYS_dup3, SYS_fcntl, SYS_sigaltstack, SYS_rt_sigtimedwait, SYS_exit, SYS_fork,
    SYS_vfork};

/// Of those two lists, what matters on a descriptor that leads to input.
constexpr unsigned onDescriptor[] = {
    SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_write, SYS_writev, SYS_pwrite64, SYS_pwritev,
    SYS_lseek, SYS_fstat, SYS_newfstatat, SYS_copy_file_range, SYS_ftruncate, SYS_recvfrom,
    SYS_recvmsg, SYS_shutdown, SYS_getsockname, SYS_getpeername, SYS_getsockopt, SYS_setsockopt,
    SYS_close, SYS_dup, SYS_fcntl};
/// The same for those that have more than one.
constexpr unsigned onDescriptors[] = {SYS_sendfile, SYS_copy_file_range, SYS_epoll_ctl, SYS_dup2,
                                      SYS_dup3};
// clang-format on

constexpr uint32_t numberField = offsetof(seccomp_data, nr);
constexpr uint32_t callerLow = offsetof(seccomp_data, instruction_pointer);
constexpr uint32_t callerHigh = callerLow + 4;
constexpr uint32_t argumentField(unsigned index) {
  return offsetof(seccomp_data, args) + 8 * index;
}

class Filter {
public:
  void load(uint32_t field) { add(BPF_LD | BPF_W | BPF_ABS, field); }
  void decide(uint32_t verdict) { add(BPF_RET | BPF_K, verdict); }
  /// Skips `ifTrue` or `ifFalse` instructions.
  void test(uint16_t comparison, uint32_t value, uint8_t ifTrue, uint8_t ifFalse) {
    add(BPF_JMP | comparison | BPF_K, value, ifTrue, ifFalse);
  }
  void decideIfEqual(uint32_t value, uint32_t verdict) {
    test(BPF_JEQ, value, 0, 1);
    decide(verdict);
  }

  static constexpr uint8_t callerTestSize = 11;
  void decideIfCallerIn(CodeRange code, uint32_t verdict) {
    compareCaller(code.begin, 6, 0);
    compareCaller(code.end, 0, 1);
    decide(verdict);
  }

  /// Allows `number` if `flag` is set in an argument, or else if it is clear.
  void allowByFlag(unsigned number, unsigned argument, uint32_t flag, bool set) {
    load(numberField);
    test(BPF_JEQ, number, 0, 3);
    load(argumentField(argument));
    test(BPF_JSET, flag, set ? 0 : 1, set ? 1 : 0);
    decide(SECCOMP_RET_ALLOW);
  }

  /// For its expressions, lldb-server maps memory by a `syscall` that it puts at the start of the
  /// program's code. A trap would give it a wrong address. Such a process is never rewound.
  void allowDebuggersMapping() {
    constexpr uint32_t pageMask = 0xfff, instructionSize = 2;
    load(numberField);
    test(BPF_JEQ, SYS_mmap, 0, 5 + callerTestSize);
    load(argumentField(3));
    test(BPF_JSET, MAP_ANONYMOUS, 0, 3 + callerTestSize);
    load(callerLow);
    add(BPF_ALU | BPF_AND | BPF_K, pageMask);
    test(BPF_JEQ, instructionSize, 0, callerTestSize);
    decideIfCallerIn({0, libraryCode().begin}, SECCOMP_RET_ALLOW);
  }

  long install() {
    const sock_fprog program{size_, code_};
    kernel(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1);
    // Some kernels would otherwise slow the program down to guard it against speculation.
    return kernel(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                  SECCOMP_FILTER_FLAG_SPEC_ALLOW | SECCOMP_FILTER_FLAG_TSYNC, &program);
  }

private:
  /// Five instructions, after which `ifBelow` or `otherwise` more are skipped.
  void compareCaller(uint64_t address, uint8_t ifBelow, uint8_t otherwise) {
    load(callerHigh);
    test(BPF_JGT, address >> 32, 3 + otherwise, 0);
    test(BPF_JEQ, address >> 32, 0, 2 + ifBelow);
    load(callerLow);
    test(BPF_JGE, address, otherwise, ifBelow);
  }

  void add(uint16_t code, uint32_t value, uint8_t ifTrue = 0, uint8_t ifFalse = 0) {
    code_[size_++] = {code, ifTrue, ifFalse, value};
  }

  sock_filter code_[320];
  unsigned short size_ = 0;
};

void onSystemCall(int, siginfo_t* info, void* interrupted) {
  auto& context = *static_cast<ucontext_t*>(interrupted);
  greg_t* registers = context.uc_mcontext.gregs;
  constexpr int fromSeccomp = 1;
  if (info->si_code != fromSeccomp) return;
  registers[REG_RAX] = serve({info->si_syscall,
                              {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                               registers[REG_R10], registers[REG_R8], registers[REG_R9]},
                              context});
}

/// Filters add up, and the strictest verdict counts.
void installFilterFor(long descriptor) {
  Filter filter;
  const auto gate = reinterpret_cast<uint64_t>(breakpathAfterSystemCall);
  filter.decideIfCallerIn({gate, gate + 1}, SECCOMP_RET_ALLOW);
  // A sanitizer's symbolizer inherits the filter, but not our handler or our addresses.
  if (!isDebugged()) {
    filter.decideIfCallerIn({0, libraryCode().begin}, SECCOMP_RET_ALLOW);
    filter.decideIfCallerIn({libraryCode().end, ~uint64_t{0}}, SECCOMP_RET_ALLOW);
  }
  filter.load(numberField);
  for (const unsigned number : onDescriptors) filter.decideIfEqual(number, SECCOMP_RET_TRAP);
  filter.load(argumentField(0));
  filter.test(BPF_JEQ, descriptor, 1, 0);
  filter.decide(SECCOMP_RET_ALLOW);
  filter.load(numberField);
  for (const unsigned number : onDescriptor) filter.decideIfEqual(number, SECCOMP_RET_TRAP);
  filter.decide(SECCOMP_RET_ALLOW);
  if (filter.install() < 0) refuse("one more descriptor for input", 0);
}

} // namespace

void watchDescriptor(long descriptor) {
  // The children of a replayed program share the Control, but not their later filters.
  static bool isWatchedInReplay[maxDescriptors];
  bool& isWatched = (isDebugged() ? control().isWatched : isWatchedInReplay)[descriptor];
  if (!isWatched) installFilterFor(descriptor);
  isWatched = true;
}

bool isWatchedCall(long number) {
  for (const unsigned each : onDescriptor)
    if (each == number) return true;
  return number == SYS_sendfile || number == SYS_epoll_ctl;
}

void installFilter(uint64_t sanitizer) {
  constexpr uint64_t hasRestorer = 0x04000000;
  const SignalAction action{reinterpret_cast<uint64_t>(onSystemCall),
                            SA_SIGINFO | SA_NODEFER | hasRestorer,
                            reinterpret_cast<uint64_t>(breakpathSignalReturn), 0};
  kernel(SYS_rt_sigaction, SIGSYS, &action, 0, sizeof action.mask);

  Filter filter;
  filter.load(offsetof(seccomp_data, arch));
  filter.test(BPF_JEQ, AUDIT_ARCH_X86_64, 1, 0);
  filter.decide(SECCOMP_RET_ERRNO | ENOSYS);

  const bool isFuzzer = control().fuzzerFolder[0] != 0;
  filter.load(numberField);
  // A child would come back from its `exit` as one more fuzzer.
  for (const unsigned number : {SYS_fork, SYS_vfork, SYS_clone})
    if (isFuzzer) filter.decideIfEqual(number, SECCOMP_RET_ERRNO | EAGAIN);
  for (const unsigned number : harmless) filter.decideIfEqual(number, SECCOMP_RET_ALLOW);
  if (!isDebugged()) {
    for (const unsigned number : harmlessInReplay) filter.decideIfEqual(number, SECCOMP_RET_ALLOW);
    filter.decideIfEqual(SYS_socket, SECCOMP_RET_ERRNO | EACCES);
    filter.allowByFlag(SYS_clone, 0, CLONE_VFORK, false);
  }
  filter.allowByFlag(SYS_newfstatat, 3, AT_EMPTY_PATH, true);
  if (isDebugged()) filter.allowDebuggersMapping();

  const auto gate = reinterpret_cast<uint64_t>(breakpathAfterSystemCall);
  filter.decideIfCallerIn({gate, gate + 1}, SECCOMP_RET_ALLOW);

  if (sanitizer) {
    filter.decideIfCallerIn(libraryCode(), SECCOMP_RET_TRAP);
    // It must not block SIGSYS either.
    filter.load(numberField);
    filter.test(BPF_JEQ, SYS_rt_sigprocmask, 0, Filter::callerTestSize);
    filter.decideIfCallerIn(moduleHolding(sanitizer), SECCOMP_RET_TRAP);
  }
  if (isFuzzer) filter.decideIfCallerIn(moduleHolding(sanitizer), SECCOMP_RET_ALLOW);
  filter.decide(sanitizer && !isFuzzer ? SECCOMP_RET_ALLOW : SECCOMP_RET_TRAP);
  const long error = filter.install();
  if (error < 0) failToStart("install a seccomp filter", error);
  // A new launch may be taken to a checkpoint of an earlier one.
  for (int descriptor = 0; descriptor < maxDescriptors; ++descriptor)
    if (control().isWatched[descriptor]) installFilterFor(descriptor);
}

} // namespace breakpath::runtime
