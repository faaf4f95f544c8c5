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

bool isInAssertion(ExecutionContext& context) {
  return std::ranges::any_of(context.engine.process.backtrace(12), [&](const auto& frame) {
    return context.engine.code.symbolAt({frame.pc.value - 1}).starts_with("__assert");
  });
}

/// A signal that the program sent itself arrives just after a system call.
bool wasRaised(ExecutionContext& context) {
  constexpr std::array<uint8_t, 2> systemCall{0x0f, 0x05};
  std::array<uint8_t, 2> before{};
  context.engine.process.read({context.engine.process.registers().pc().value - before.size()},
                              before);
  return before == systemCall;
}

std::pair<BugKind, std::string> causeOf(ExecutionContext& context, const Stop& stop) {
  if (stop.reason == Stop::DoubleFree) return {BugKind::DoubleFree, "a heap block is freed twice"};
  if (stop.reason == Stop::InvalidFree)
    return {BugKind::InvalidFree, "what is freed is not the start of a heap block"};
  if (stop.code == SIGABRT && isInAssertion(context))
    return {BugKind::Assertion, "an assertion fails"};
  if (stop.code == SIGABRT) return {BugKind::Abort, "the program aborts"};
  if (wasRaised(context))
    return {BugKind::Crash, fmt::format("the program gets signal {} and dies of it", stop.code)};
  if (stop.code == SIGFPE) return {BugKind::DivisionByZero, "a division traps"};
  const uint64_t address = stop.faultAddress.value;
  if (stop.code == SIGSEGV && address < debugger::Checkpoint::pageSize)
    return {BugKind::NullDereference, "access through a null pointer"};
  if (isStackOverflow(context, stop)) return {BugKind::Crash, "the stack overflows"};
  return {BugKind::Crash, "the program dies of " + nameOfSignal(stop.code)};
}

Stop runFromPristine(ExecutionContext& context) {
  Stop stop = context.engine.replayer.resume(context.state, Start::Pristine);
  context.engine.replayer.depart();
  return stop.reason == Stop::Arrived ? context.engine.process.runToAny({}) : stop;
}

[[noreturn]] void reportDeath(ExecutionContext& context, const Stop& stop) {
  Engine& engine = context.engine;
  auto [kind, message] = causeOf(context, stop);
  Finding finding{kind, cweOf(kind), {}, std::move(message), {}, nativeCallStack(context)};
  const auto own = std::ranges::find_if(finding.stack, [&](const Finding::Call& call) {
    return !engine.program.files[call.place.file].isSystemHeader;
  });
  // A smashed stack shows nothing, and then the last place that the path knows has to do.
  const auto isMain = [](const ir::Function& function) { return function.name == "main"; };
  finding.place =
      own != finding.stack.end()
          ? own->place
          : context.place().value_or(std::ranges::find_if(engine.program.functions, isMain)->place);
  finding.input = engine.inputs.valuesOf(context.state.model, context.state.input);
  const ir::Place place = finding.place;
  std::optional<Finding> confirmed;
  if (engine.listener.isNew(kind, place)) {
    const Stop again = runFromPristine(context);
    if (again.reason == Stop::Cancelled) throw Ending{Ending::Cancelled};
    if (again.reason != stop.reason || again.code != stop.code)
      context.abandon(Incompleteness::UnconfirmedFinding,
                      "the process died here once, but not in a second run");
    confirmed = std::move(finding);
  }
  engine.listener.endedAtBug(context.state, kind, place, std::move(confirmed));
  throw Ending{Ending::Bug};
}

} // namespace

bool isDeath(const Stop& stop) {
  return stop.reason == Stop::Signalled || stop.reason == Stop::DoubleFree ||
         stop.reason == Stop::InvalidFree;
}

bool isStackOverflow(ExecutionContext& context, const Stop& stop) {
  constexpr uint64_t redZone = 4096;
  if (stop.reason != Stop::Signalled || stop.code != SIGSEGV) return false;
  const uint64_t sp = context.engine.process.registers().sp().value;
  const uint64_t top = context.engine.launched->registers().sp().value;
  return sp < top && stop.faultAddress.value + redZone - sp < top - sp &&
         !context.state.memory.isMapped(sp - redZone, 1);
}

std::vector<Finding::Call> nativeCallStack(ExecutionContext& context) {
  Engine& engine = context.engine;
  std::vector<Finding::Call> stack;
  bool isInnermost = true;
  for (const debugger::NativeFrame& frame : engine.process.backtrace(mostFramesShown)) {
    // A return address may already belong to the next statement.
    const debugger::Address pc{frame.pc.value - (std::exchange(isInnermost, false) ? 0 : 1)};
    const auto function = engine.code.functionContaining(pc);
    if (!function) continue;
    const auto statement = engine.code.statementContaining(pc);
    const ir::Function& source = engine.program.functions[*function];
    stack.push_back(
        {source.name, statement ? engine.program.statements[*statement].place : source.place});
  }
  return stack;
}

void endWithProcess(ExecutionContext& context, const Stop& stop) {
  context.engine.replayer.depart();
  if (isDeath(stop)) reportDeath(context, stop);
  if (stop.reason == Stop::Cancelled) throw Ending{Ending::Cancelled};
  if (stop.reason == Stop::Hung)
    context.abandon(Incompleteness::Hang, "the program hangs, or takes too long");
  if (stop.reason != Stop::Exited) context.abandon(Incompleteness::Unsupported, stop.detail);
  const auto& frames = context.state.frames;
  if (!frames.empty() && !frames.back()->isExiting && !context.state.rarities->jumpTargets.empty())
    context.markIncomplete(Incompleteness::Unsupported,
                           "code without source may have left by `longjmp`, unwatched");
  const bool ranHandlers =
      context.engine.hasExitHandlers && (frames.empty() || frames.back()->isExiting);
  if (ranHandlers && !context.state.rarities->allocations.empty()) {
    reconcile(context, After::NativeRun);
    checkForLeaks(context, Stack::Alive);
  }
  throw Ending{Ending::Exited, stop.code & 0xff};
}

void endIfStackIsSmashed(ExecutionContext& context) {
  Engine& engine = context.engine;
  const debugger::Checkpoint& actual = context.state.memory.checkpoint();
  const auto isSmashed = [&](const Cow<Frame>& frame) {
    if (!frame->native || frame->native->cfa <= actual.registers().sp()) return false;
    const uint64_t slot = frame->native->cfa.value - sizeof(uint64_t);
    const uint8_t* page = actual.page({slot & -debugger::Checkpoint::pageSize});
    return page && std::memcmp(page + slot % debugger::Checkpoint::pageSize,
                               &frame->returnAddress.value, sizeof(uint64_t)) != 0;
  };
  const auto smashed = std::ranges::find_if(context.state.frames, isSmashed);
  if (smashed == context.state.frames.end()) return;
  const std::string message =
      fmt::format("code that ran natively has overwritten the return address of `{}`",
                  (*smashed)->function().name);
  const Stop stop = runFromPristine(context);
  if (stop.reason == Stop::Cancelled) throw Ending{Ending::Cancelled};
  if (!isDeath(stop)) context.abandon(Incompleteness::Unsupported, message);
  const ir::Place place = context.place().value_or(context.frame().place());
  std::optional<Finding> finding;
  if (engine.listener.isNew(BugKind::Crash, place))
    finding = Finding{.kind = BugKind::Crash,
                      .cwe = cweOf(BugKind::Crash),
                      .place = place,
                      .message = message + ", and the program dies",
                      .stack = callStack(context),
                      .input = engine.inputs.valuesOf(context.state.model, context.state.input)};
  engine.listener.endedAtBug(context.state, BugKind::Crash, place, std::move(finding));
  throw Ending{Ending::Bug};
}

void runToTheEnd(ExecutionContext& context, const std::string& reason) {
  const Stop stop = runFromPristine(context);
  if (!isDeath(stop)) context.markIncomplete(Incompleteness::Limit, reason);
  endWithProcess(context, stop);
}

} // namespace breakpath::interp
