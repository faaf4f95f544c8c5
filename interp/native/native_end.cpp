#include "interp/native/native_end.h"

#include "interp/native/reconcile.h"
#include "interp/semantics/context/checks.h"
#include "interp/semantics/memory/leaks.h"
#include "support/signals.h"

#include <algorithm>
#include <csignal>
#include <cstring>

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

using debugger::Stop;

constexpr size_t mostFramesShown = 64;

bool isInAssertion(NativeContext& path) {
  return std::ranges::any_of(path.process.backtrace(12), [&](const auto& frame) {
    return path.code.symbolAt({frame.pc.value - 1}).starts_with("__assert");
  });
}

/// A signal that the program sent itself arrives just after a system call.
bool wasRaised(NativeContext& path) {
  constexpr std::array<uint8_t, 2> systemCall{0x0f, 0x05};
  return path.read<std::array<uint8_t, 2>>(path.process.registers().pc().value -
                                           systemCall.size()) == systemCall;
}

/// After it has cleaned up, a program ends by the signal that asked it to.
bool endsItself(NativeContext& path, const Stop& stop) {
  constexpr std::array requests{SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGKILL};
  return stop.reason == Stop::Signalled && std::ranges::count(requests, stop.code) > 0 &&
         wasRaised(path);
}

std::pair<BugKind, std::string> causeOf(NativeContext& path, const Stop& stop) {
  if (stop.reason == Stop::DoubleFree) return {BugKind::DoubleFree, "a heap block is freed twice"};
  if (stop.reason == Stop::InvalidFree)
    return {BugKind::InvalidFree, "what is freed is not the start of a heap block"};
  if (stop.code == SIGABRT && isInAssertion(path))
    return {BugKind::Assertion, "an assertion fails"};
  if (stop.code == SIGABRT) return {BugKind::Abort, "the program aborts"};
  if (wasRaised(path))
    return {BugKind::Crash, fmt::format("the program gets signal {} and dies of it", stop.code)};
  if (stop.code == SIGFPE) return {BugKind::DivisionByZero, "a division traps"};
  const uint64_t address = stop.faultAddress.value;
  if (stop.code == SIGSEGV && address < debugger::Checkpoint::pageSize)
    return {BugKind::NullDereference, "access through a null pointer"};
  if (isStackOverflow(path, stop)) return {BugKind::Crash, "the stack overflows"};
  return {BugKind::Crash, "the program dies of " + nameOfSignal(stop.code)};
}

[[noreturn]] void reportDeath(NativeContext& path, const Stop& stop) {
  const ir::Program& program = path.program;
  const auto [kind, message] = causeOf(path, stop);
  const std::vector<NativeCall> stack = nativeCallStack(path);
  const auto own = std::ranges::find_if(
      stack, [&](const NativeCall& call) { return program.isUsersOwn(call.place); });
  // A smashed stack shows nothing, and then the last place that the path knows has to do.
  const ir::Place place =
      own != stack.end()
          ? own->place
          : path.place().value_or(
                std::ranges::find(program.functions, "main", &ir::Function::name)->place);
  path.report(path.state, kind, place, [&](Finding& finding) {
    const Stop again = runFromPristine(path);
    if (again.reason == Stop::Cancelled) throw Ending{Ending::Cancelled};
    if (again.reason != stop.reason || again.code != stop.code)
      path.abandon(Incompleteness::UnconfirmedFinding,
                   "the process died here once, but not in a second run");
    finding.message = message;
    for (const NativeCall& call : stack)
      finding.stack.push_back({call.function->name, locate(program, call.place)});
    return true;
  });
  throw Ending{Ending::Bug};
}

} // namespace

Stop runFromPristine(NativeContext& path) {
  Stop stop = path.replayer.resume(path.state, Start::Pristine);
  path.replayer.depart();
  return stop.reason == Stop::Arrived ? path.process.runToAny({}) : stop;
}

bool isDeath(const Stop& stop) {
  return stop.reason == Stop::Signalled || stop.reason == Stop::DoubleFree ||
         stop.reason == Stop::InvalidFree;
}

bool isStackOverflow(NativeContext& path, const Stop& stop) {
  constexpr uint64_t redZone = 4096;
  if (stop.reason != Stop::Signalled || stop.code != SIGSEGV) return false;
  const uint64_t sp = path.process.registers().sp().value;
  const uint64_t top = path.image().launched->registers().sp().value;
  return sp < top && stop.faultAddress.value + redZone - sp < top - sp &&
         !path.state.memory.isMapped(sp - redZone, 1);
}

std::vector<NativeCall> nativeCallStack(NativeContext& path) {
  std::vector<NativeCall> stack;
  bool isInnermost = true;
  for (const debugger::NativeFrame& frame : path.process.backtrace(mostFramesShown)) {
    // A return address may already belong to the next statement.
    const debugger::Address pc{frame.pc.value - (std::exchange(isInnermost, false) ? 0 : 1)};
    const auto function = path.code.functionContaining(pc);
    if (!function) continue;
    const auto statement = path.code.statementContaining(pc);
    const ir::Function& source = path.program.functions[*function];
    stack.push_back(
        {&source, statement ? path.program.statements[*statement].place : source.place});
  }
  return stack;
}

void endWithProcess(NativeContext& path, const Stop& stop) {
  path.replayer.depart();
  if (endsItself(path, stop)) throw Ending{Ending::Exited};
  if (isDeath(stop)) reportDeath(path, stop);
  if (stop.reason == Stop::Cancelled) throw Ending{Ending::Cancelled};
  if (stop.reason == Stop::Hung)
    path.abandon(Incompleteness::Hang, "the program hangs, or takes too long");
  if (stop.reason != Stop::Exited) path.abandon(Incompleteness::Unsupported, stop.detail);
  const auto& frames = path.state.frames;
  if (!frames.empty() && !frames.back()->isExiting && !path.state.jumpTargets->empty())
    path.markIncomplete(Incompleteness::Unsupported,
                        "code without source may have left by `longjmp`, unwatched");
  const bool ranHandlers =
      path.image().hasExitHandlers && (frames.empty() || frames.back()->isExiting);
  if (ranHandlers && !path.state.objects->allocations.empty()) {
    reconcile(path, After::NativeRun);
    checkForLeaks(path, Stack::Alive);
  }
  throw Ending{Ending::Exited, stop.code & 0xff};
}

void endIfStackIsSmashed(NativeContext& path) {
  const debugger::Checkpoint& actual = path.state.memory.checkpoint();
  const auto isSmashed = [&](const Cow<Frame>& frame) {
    if (!frame->native || frame->native->cfa <= actual.registers().sp()) return false;
    const uint64_t slot = frame->native->cfa.value - sizeof(uint64_t);
    const uint8_t* page = actual.page({slot & -debugger::Checkpoint::pageSize});
    return page && std::memcmp(page + slot % debugger::Checkpoint::pageSize,
                               &frame->returnAddress.value, sizeof(uint64_t)) != 0;
  };
  const auto smashed = std::ranges::find_if(path.state.frames, isSmashed);
  if (smashed == path.state.frames.end()) return;
  const std::string message =
      fmt::format("code that ran natively has overwritten the return address of `{}`",
                  (*smashed)->function().name);
  const Stop stop = runFromPristine(path);
  if (stop.reason == Stop::Cancelled) throw Ending{Ending::Cancelled};
  if (!isDeath(stop)) path.abandon(Incompleteness::Unsupported, message);
  const ir::Place place = path.place().value_or(path.frame().place());
  path.report(path.state, BugKind::Crash, place, [&](Finding& finding) {
    finding.message = message + ", and the program dies";
    finding.stack = callStack(path);
    return true;
  });
  throw Ending{Ending::Bug};
}

void runToTheEnd(NativeContext& path, const std::string& reason) {
  const Stop stop = runFromPristine(path);
  if (!isDeath(stop)) path.markIncomplete(Incompleteness::Limit, reason);
  endWithProcess(path, stop);
}

} // namespace breakpath::interp
