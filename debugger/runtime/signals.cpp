// The program's use of signals. It may do all but block or catch SIGSYS, or signal other processes.
#include "debugger/runtime/runtime.h"

#include <cerrno>
#include <csignal>

namespace breakpath::runtime {
namespace {

constexpr uint64_t systemCallSignal = uint64_t{1} << (SIGSYS - 1);
constexpr long maskSize = sizeof(uint64_t);

} // namespace

long setSignalAction(const SystemCall& call) {
  const int signal = static_cast<int>(call.arguments[0]);
  const SignalAction* wanted = call.pointer<SignalAction>(1);
  if (signal == SIGSYS) {
    if (auto* old = call.pointer<SignalAction>(2)) *old = {};
    return 0;
  }
  if (!wanted) return call.run();
  SignalAction action = *wanted;
  action.mask &= ~systemCallSignal;
  const long result = kernel(call.number, signal, &action, call.arguments[2], call.arguments[3]);
  if (result == 0) control().actions[signal] = action;
  control().touchedSignals = true;
  return result;
}

// Returning from our handler puts back the mask and the stack in the context, so they are set
// there.

long setSignalMask(const SystemCall& call) {
  auto& mask = reinterpret_cast<uint64_t&>(call.context.uc_sigmask);
  const uint64_t old = mask;
  if (const uint64_t* given = call.pointer<uint64_t>(1)) {
    switch (static_cast<int>(call.arguments[0])) {
    case SIG_BLOCK: mask |= *given; break;
    case SIG_UNBLOCK: mask &= ~*given; break;
    case SIG_SETMASK: mask = *given; break;
    default: return -EINVAL;
    }
    mask &= ~systemCallSignal;
    control().touchedSignals = true;
  }
  if (auto* result = call.pointer<uint64_t>(2)) *result = old;
  return 0;
}

long setSignalStack(const SystemCall& call) {
  const long result = call.run();
  if (result != 0 || !call.arguments[0]) return result;
  const stack_t& stack = *call.pointer<stack_t>(0);
  call.context.uc_stack = stack;
  control().signalStack = {};
  if (!(stack.ss_flags & SS_DISABLE))
    control().signalStack = {reinterpret_cast<uint64_t>(stack.ss_sp), 0, stack.ss_size};
  control().touchedSignals = true;
  return 0;
}

long awaitSignal(const SystemCall& call) {
  control().touchedSignals = true;
  if (call.number != SYS_rt_sigsuspend || !call.arguments[0]) return call.run();
  const uint64_t mask = *call.pointer<uint64_t>(0) & ~systemCallSignal;
  return kernel(call.number, &mask, maskSize);
}

long sendSignal(const SystemCall& call) {
  SystemCall real = call;
  const long self = kernel(SYS_getpid);
  const long session = kernel(SYS_getsid, 0);
  long& target = real.arguments[0];
  target = static_cast<int>(target);
  // A replayed program leads its session. A debugged one's group holds the pristine parent too.
  if (target == processId) target = isDebugged() ? self : session;
  if (target == 0 && isDebugged()) target = self;
  const bool ours =
      isDebugged() ? target == self : target >= 0 && kernel(SYS_getsid, target) == session;
  if (!ours) return refuse("kill", EPERM);
  // No debugger sees this one coming.
  if (isDebugged() &&
      static_cast<int>(call.arguments[call.number == SYS_tgkill ? 2 : 1]) == SIGKILL)
    return stopAfterReturn(call, Event::Kill);

  // The signal is held until our handler returns, so that it finds the program's own registers.
  const uint64_t all = ~systemCallSignal;
  kernel(SYS_rt_sigprocmask, SIG_BLOCK, &all, 0, maskSize);
  control().touchedSignals = true;
  return real.run();
}

} // namespace breakpath::runtime
