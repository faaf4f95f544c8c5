// Functions that end the program, or return elsewhere.
#include "interp/models/library.h"
#include "interp/models/text/text.h"
#include "interp/semantics/context/checks.h"
#include "interp/semantics/control/calls.h"
#include "interp/semantics/control/frames.h"

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

template <bool runsHandlers>
std::optional<Value> modelExit(LibraryCall& call) {
  exitUnlessProcessIsNeeded(call.path, call[0], runsHandlers);
  call.path.frame().isExiting = true;
  return std::nullopt;
}

std::optional<Value> modelAbort(LibraryCall& call) {
  failFatally(call.path, BugKind::Abort, "the program calls `abort`");
}

std::optional<Value> assertionFails(LibraryCall& call) {
  const std::optional<std::string> text = constantString(call.path, call[0]);
  failFatally(call.path, BugKind::Assertion,
              text ? fmt::format("assertion `{}` fails", *text) : "an assertion fails");
}

std::optional<Value> trap(LibraryCall& call) {
  failFatally(call.path, BugKind::Crash, "the program traps");
}

std::pair<ObjectId, uint64_t> bufferOf(LibraryCall& call) {
  const Value buffer = withObject(call.path, call[0]);
  return {buffer.object, call.path.splitOn(call.path.term(buffer, 64), 4096, "a `jmp_buf`")};
}

std::optional<Value> setJump(LibraryCall& call) {
  const auto buffer = bufferOf(call);
  const Frame& frame = call.path.frame();
  call.path.state.jumpTargets.edit()[buffer] = {frame.serial, frame.pc, frame.statement};
  return call.result(0);
}

std::optional<Value> longJump(LibraryCall& call) {
  ExecutionContext& path = call.path;
  const auto& targets = *path.state.jumpTargets;
  const auto found = targets.find(bufferOf(call));
  if (found == targets.end() || !path.findFrame(found->second.frame))
    path.abandon(Incompleteness::Unsupported,
                 "`longjmp` to a buffer that no live `setjmp` is known to have set");
  const JumpTarget target = found->second;
  const Term value = call.integer(1, 32);
  while (path.frame().serial != target.frame) popFrame(path);
  Frame& frame = path.frame();
  frame.pc = target.call;
  frame.statement = target.statement;
  frame.callsBack = false;
  // This makes `setjmp` the call that returns.
  return Value::of((value == 0).choose(value.like(1), value).expr());
}

std::optional<Value> errorNumberLocation(LibraryCall& call) {
  const uint64_t address = call.path.image().library.errorNumber.value;
  Memory& memory = call.path.state.memory;
  memory.copy(address, address, sizeof(int), Prediction::Loose);
  return Value{address};
}

constexpr LibraryFunction rows[] = {
    {"exit",
     "Ends the path, after any handlers.",
     1,
     modelExit<true>,
     {{.alwaysStops = true}},
     Exposure::None},
    {"_exit _Exit", "Ends the path.", 1, modelExit<false>, onlyReads, Exposure::None},
    {"abort", "Reports `abort`.", 0, modelAbort, onlyReads},
    {"__assert_fail __assert", "Reports `assertion`.", 1, assertionFails, onlyReads},
    {"__builtin_trap", "Reports `crash`.", 0, trap, onlyReads},
    {"setjmp _setjmp __sigsetjmp sigsetjmp",
     "Notes where to come back.",
     1,
     setJump,
     {{.writes = 0, .alwaysStops = true}}},
    {"longjmp _longjmp siglongjmp __longjmp_chk",
     "Ends the frames in between.",
     2,
     longJump,
     {{.alwaysStops = true}}},
    {"__errno_location", "Behind `errno`.", 0, errorNumberLocation},
};

} // namespace

std::span<const LibraryFunction> controlFunctions() { return rows; }

} // namespace breakpath::interp
