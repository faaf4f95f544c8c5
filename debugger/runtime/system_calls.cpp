// What becomes of each system call that the filter does not let pass: it is made and noted for
// rewinding, imitated, refused, or the end of the run.
#include "debugger/runtime/runtime.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace breakpath::runtime {
namespace {

struct Refusal {
  long number;
  const char* name;
  int error;
};

#define REFUSE(name, error) {SYS_##name, #name, error}
// clang-format off
constexpr Refusal refusals[] = {
    REFUSE(socket, EACCES), REFUSE(connect, EACCES), REFUSE(bind, EACCES), REFUSE(listen, EACCES),
    REFUSE(accept, EACCES), REFUSE(accept4, EACCES), REFUSE(sendto, EACCES),
    REFUSE(sendmsg, EACCES), REFUSE(sendmmsg, EACCES),
     REFUSE(link, EACCES), REFUSE(linkat, EACCES), REFUSE(symlink, EACCES),
    REFUSE(symlinkat, EACCES), REFUSE(mknod, EACCES), REFUSE(mknodat, EACCES),
    REFUSE(truncate, EACCES), REFUSE(chmod, EPERM), REFUSE(fchmod, EPERM), REFUSE(fchmodat, EPERM),
    REFUSE(chown, EPERM), REFUSE(fchown, EPERM), REFUSE(lchown, EPERM), REFUSE(fchownat, EPERM),
    REFUSE(utime, EPERM), REFUSE(utimes, EPERM), REFUSE(utimensat, EPERM), REFUSE(chroot, EPERM),
    REFUSE(mount, EPERM), REFUSE(renameat2, ENOSYS), REFUSE(ioctl, ENOTTY),
    REFUSE(execve, EACCES), REFUSE(execveat, EACCES), REFUSE(ptrace, EPERM), REFUSE(prctl, EPERM),
    REFUSE(setsid, EPERM), REFUSE(setpgid, EPERM), REFUSE(setuid, EPERM), REFUSE(setgid, EPERM),
    REFUSE(setresuid, EPERM), REFUSE(setresgid, EPERM), REFUSE(setpriority, EPERM),
    REFUSE(setrlimit, EPERM), REFUSE(prlimit64, EPERM), REFUSE(setitimer, EPERM),
    REFUSE(timer_create, EPERM), REFUSE(timerfd_create, EPERM), REFUSE(shmget, EACCES),
    REFUSE(semget, EACCES), REFUSE(msgget, EACCES)};
// clang-format on
#undef REFUSE

constexpr struct {
  long number;
  const char* name;
} systemCallNames[] = {
#include "system_call_names.inc"
};

long refuseByNumber(long number) {
  for (const Refusal& refusal : refusals)
    if (refusal.number == number) return refuse(refusal.name, refusal.error);
  for (const auto& [known, name] : systemCallNames)
    if (known == number) return refuse(name, ENOSYS);
  return refuse("an unknown system call", ENOSYS);
}

long exitProcess(const SystemCall& call) {
  if (isDebugged()) return stopAfterReturn(call, Event::Exit, call.arguments[0] & 0xff);
  if (libraryCode().contains(call.context.uc_mcontext.gregs[REG_RIP]))
    control().exitedThroughLibrary = true;
  return call.run();
}

long cloneProcess(const SystemCall& call) {
  const long flags = call.arguments[0];
  if (flags & CLONE_VFORK) return refuse("posix_spawn", EACCES);
  return stopAfterReturn(call, flags & CLONE_THREAD ? Event::Thread : Event::Fork);
}

/// A copy stays as it is when the file gets another test's bytes, and can be rewound.
std::optional<long> mapCopyOfInput(SystemCall call) {
  const auto [start, size, protection, flags, descriptor, offset] = call.arguments;
  struct stat file;
  if (!isDebugged() || (flags & MAP_ANONYMOUS) ||
      (static_cast<int>(descriptor) != STDIN_FILENO &&
       openingOf(descriptor).kind != Opening::File) ||
      ((protection & PROT_WRITE) && (flags & MAP_TYPE) != MAP_PRIVATE) || offset % pageSize != 0 ||
      kernel(SYS_fstat, descriptor, &file) != 0 ||
      pageCeiling(offset + size) > pageCeiling(file.st_size))
    return std::nullopt;
  const long address = kernel(SYS_mmap, start, size, PROT_READ | PROT_WRITE,
                              (flags & ~MAP_TYPE) | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address < 0) return address;
  kernel(SYS_pread64, descriptor, address, pageCeiling(size), offset);
  kernel(SYS_mprotect, address, size, protection);
  return address;
}

long mapMemory(SystemCall call) {
  control().touchedMappings = true;
  if (const std::optional<long> address = mapCopyOfInput(call)) return *address;
  long& flags = call.arguments[3];
  // There is no other process to share it with, and private memory can be rewound.
  if (flags & MAP_ANONYMOUS) flags = (flags & ~MAP_TYPE) | MAP_PRIVATE;
  const long address = call.run();
  if (address >= 0 && (flags & MAP_ANONYMOUS)) trackWrites(address, call.arguments[1]);
  return address;
}

/// The break is imitated with a mapping, which spares rewinding a special case.
long moveBreak(uint64_t wanted) {
  constexpr uint64_t origin = 0x2300'0000'0000;
  static uint64_t current = origin;
  if (wanted < origin || wanted - origin > uint64_t{1} << 36) return static_cast<long>(current);
  control().touchedMappings = true;
  const uint64_t oldEnd = pageCeiling(current);
  const uint64_t newEnd = pageCeiling(wanted);
  long result = 0;
  if (newEnd < oldEnd) result = kernel(SYS_munmap, newEnd, oldEnd - newEnd);
  if (newEnd > oldEnd)
    result = kernel(SYS_mmap, oldEnd, newEnd - oldEnd, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  if (result >= 0) current = wanted;
  return static_cast<long>(current);
}

long changeDescriptors(SystemCall call) {
  if (!isDebugged()) return call.run();
  control().touchedFiles = true;
  const auto firstOwn = static_cast<unsigned>(control().description.firstOwnDescriptor);
  const auto isOwn = [&](unsigned argument) {
    return static_cast<unsigned>(call.arguments[argument]) >= firstOwn;
  };
  switch (call.number) {
  case SYS_close_range:
    if (isOwn(0)) return 0;
    if (isOwn(1)) call.arguments[1] = firstOwn - 1;
    return call.run();
  case SYS_dup2:
  case SYS_dup3: return isOwn(0) || isOwn(1) ? -EBADF : call.run();
  case SYS_close:
  case SYS_dup:
  case SYS_fcntl: return isOwn(0) ? -EBADF : call.run();
  default: return call.run();
  }
}

bool isQuery(const SystemCall& call) {
  const auto request = static_cast<unsigned>(call.arguments[1]);
  // TCGETS2, by which later versions of glibc serve `isatty`. Its struct is the kernel's own.
  constexpr unsigned getSettings2 = _IOR('T', 0x2a, char[44]);
  return request == TCGETS || request == getSettings2 || request == TIOCGWINSZ ||
         request == FIONREAD || request == TIOCGPGRP;
}

} // namespace

long stopAfterReturn(const SystemCall& call, Event event, long detail) {
  greg_t* registers = call.context.uc_mcontext.gregs;
  registers[REG_RSP] -= sizeof(greg_t);
  *reinterpret_cast<greg_t*>(registers[REG_RSP]) = registers[REG_RIP];
  registers[REG_RIP] = reinterpret_cast<greg_t>(breakpathStop);
  registers[REG_RDI] = static_cast<greg_t>(event);
  registers[REG_RSI] = detail;
  return 0;
}

long refuse(const char* name, int error) {
  Control& shared = control();
  if (!isDebugged() || shared.refusalCount >= Control::maxRefusals) return -error;
  for (unsigned i = 0; i < shared.refusalCount; ++i)
    if (equal(shared.refusals[i], name)) return -error;
  copyText(shared.refusals[shared.refusalCount++], name, sizeof shared.refusals[0]);
  return -error;
}

static long serveByNumber(const SystemCall& call) {
  const auto number = [&](unsigned index) { return static_cast<int>(call.arguments[index]); };
  const auto path = [&](unsigned index) { return call.pointer<const char>(index); };
  // clang-format off
  switch (call.number) {
  case SYS_exit: case SYS_exit_group: return exitProcess(call);
  case SYS_fork: case SYS_vfork: return stopAfterReturn(call, Event::Fork);
  case SYS_clone: return cloneProcess(call);
  // The C library then falls back to a call whose arguments the filter can see.
  case SYS_clone3: case SYS_openat2: return -ENOSYS;
  case SYS_execve: case SYS_execveat:
    if (isDebugged()) return stopAfterReturn(call, Event::Exec);
    break;

  case SYS_mmap: return mapMemory(call);
  case SYS_brk: return moveBreak(call.arguments[0]);
  case SYS_munmap: case SYS_mprotect: case SYS_mremap: case SYS_madvise:
    control().touchedMappings = true;
    return call.run();

  case SYS_open: return openFile(AT_FDCWD, path(0), number(1), number(2));
  case SYS_openat: return openFile(number(0), path(1), number(2), number(3));
  case SYS_creat: return openFile(AT_FDCWD, path(0), O_CREAT | O_WRONLY | O_TRUNC, number(1));
  case SYS_stat: case SYS_lstat: case SYS_access: return inspectFile(call, AT_FDCWD, 0);
  case SYS_newfstatat: case SYS_statx: case SYS_faccessat: case SYS_faccessat2:
    return inspectFile(call, number(0), 1);
  case SYS_readlink: return readLink(call, AT_FDCWD, path(0));
  case SYS_readlinkat: return readLink(call, number(0), path(1));
  case SYS_unlink: return removeFile(AT_FDCWD, path(0), 0);
  case SYS_rmdir: return removeFile(AT_FDCWD, path(0), AT_REMOVEDIR);
  case SYS_unlinkat: return removeFile(number(0), path(1), number(2));
  case SYS_rename: return renameFile(AT_FDCWD, path(0), AT_FDCWD, path(1));
  case SYS_renameat: return renameFile(number(0), path(1), number(2), path(3));
  case SYS_chdir: return enterFolder(call);
  case SYS_getcwd: return nameWorkingFolder(call);
  case SYS_getdents64: return listFolder(call);
  case SYS_mkdir: return makeFolder(call, path(0));
  case SYS_mkdirat: return makeFolder(call, path(1));
  case SYS_close: case SYS_close_range: case SYS_dup: case SYS_dup2: case SYS_dup3: case SYS_fcntl:
  case SYS_pipe: case SYS_pipe2: case SYS_socketpair: case SYS_eventfd2: case SYS_epoll_create:
  case SYS_epoll_create1: case SYS_memfd_create: case SYS_fchdir: case SYS_umask:
    return changeDescriptors(call);

  case SYS_rt_sigaction: return setSignalAction(call);
  case SYS_rt_sigprocmask: return setSignalMask(call);
  case SYS_sigaltstack: return setSignalStack(call);
  case SYS_rt_sigsuspend: case SYS_rt_sigtimedwait: return awaitSignal(call);
  case SYS_kill: case SYS_tkill: case SYS_tgkill: return sendSignal(call);
  // It cannot fail, but it never rings.
  case SYS_alarm: return call.arguments[0] ? refuse("alarm", 0) : 0;

  case SYS_nanosleep: case SYS_clock_nanosleep: return sleepAtOnce(call);
  case SYS_poll: case SYS_ppoll: case SYS_select: case SYS_pselect6: return waitWithoutDelay(call);
  case SYS_getrandom: return fillWithNoise(call.pointer<uint8_t>(0), call.arguments[1]);

  case SYS_ioctl: if (isQuery(call)) return call.run(); break;
  case SYS_prlimit64: if (!call.arguments[2]) return call.run(); break;
  case SYS_sendto: if (!call.arguments[4]) return call.run(); break;
  default: break;
  }
  // clang-format on
  return isWatchedCall(call.number) ? call.run() : refuseByNumber(call.number);
}

long serve(const SystemCall& call) {
  if (const std::optional<long> result = serveSocket(call)) return *result;
  noteUseBy(call);
  const long result = inspectsDescriptor(call) ? call.run() : serveByNumber(call);
  followDescriptors(call, result);
  return result;
}

// The filter would stop these too, but could not tell their names.

BREAKPATH_EXPORT int system(const char* command) {
  if (!command) return 0;
  errno = static_cast<int>(-refuse("system", EACCES));
  return -1;
}

BREAKPATH_EXPORT FILE* popen(const char*, const char*) {
  errno = static_cast<int>(-refuse("popen", EACCES));
  return nullptr;
}

} // namespace breakpath::runtime
