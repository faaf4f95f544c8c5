#include "interp/native/native_call.h"

#include "interp/models/contracts/contracts.h"
#include "interp/native/arguments.h"
#include "interp/native/deep_stack.h"
#include "interp/native/exposure.h"
#include "interp/native/native_reads.h"
#include "interp/native/process_bridge.h"
#include "interp/native/synchronize.h"
#include "interp/semantics/context/library_state.h"
#include "interp/semantics/control/calls.h"
#include "interp/semantics/control/frames.h"
#include "interp/semantics/control/library_call.h"
#include "interp/semantics/memory/region.h"
#include "interp/semantics/memory/sources.h"
#include "interp/semantics/memory/unset.h"
#include "interp/semantics/values/arithmetic.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/Demangle/Demangle.h>
#include <ranges>

namespace breakpath::interp {
namespace {

using debugger::Gpr;

/// What the two stops of a native call cost, in nodes. It lets a loop of such calls become hot.
constexpr uint64_t nativeCallWork = 10'000;

/// Many calls of C++ lie in its library or are implicit. Where the callee starts, if the binary is
/// sure to go there.
std::optional<debugger::Address> entryOfUnmatched(NativeContext& path, const Routine* callee) {
  const Frame& frame = path.frame();
  if (!frame.function().isCpp) return std::nullopt;
  if (!callee) {
    const Value& pointer = frame.registers[frame.call().pointer];
    return debugger::Address{path.evaluate(addressOf(path, pointer))};
  }
  const bool isNamed = frame.call().callee != ir::none;
  // A compiler expands some calls of the C library in place.
  const std::string& symbol = callee->source->linkName;
  if (isNamed && (!path.code.isImported(callee->id) || symbol.starts_with("mem") ||
                  symbol.starts_with("strc") || symbol == "strlen"))
    return std::nullopt;
  return path.code.pointerTo(callee->id);
}

/// A substitute has met a case that it does not know, such as a stream on a file. Nothing has
/// changed yet, so the user's call is made again, natively. Gives its callee.
const Routine* leaveLibraryCall(NativeContext& path) {
  const auto& frames = path.state.frames;
  size_t first = frames.size() - 1;
  bool isUntouched = true;
  while (frames[first - 1]->function().isLibrary) {
    const std::string& name = frames[--first]->function().name;
    const std::string_view own = std::string_view(name).substr(name.find_last_of(':') + 1);
    constexpr std::array wrappers{"operator<<", "operator>>", "endl",    "flush",
                                  "get",        "getline",    "setstate"};
    isUntouched &= std::ranges::count(wrappers, own) > 0;
  }
  // A wrapper may have done something first. Then only the substitute is left.
  if (!isUntouched) first = frames.size() - 1;
  const Routine* callee = frames[first]->routine;
  while (frames.size() > first) popFrame(path);
  path.state.replayLog.visits.takeBack(path.frame().callCounter());
  return callee;
}

void forgetModelledCall(NativeContext& path) {
  path.state.memory.forget(Note(path, Note::ModelledCall).address(), sizeof(uint64_t));
}

std::string nameOfCallee(NativeContext& path, const Routine* callee) {
  if (callee) return fmt::format("`{}`", callee->source->name);
  const Frame& frame = path.frame();
  const std::string symbol =
      path.code.symbolAt({path.evaluate(addressOf(path, frame.registers[frame.call().pointer]))});
  if (!symbol.empty()) return fmt::format("`{}`", llvm::demangle(symbol));
  const auto outermost = std::ranges::find_if(
      path.state.frames, [](const Cow<Frame>& each) { return each->function().isLibrary; });
  return outermost == path.state.frames.end() ? "a function that is called through a pointer"
                                              : fmt::format("`{}`", (*outermost)->function().name);
}

/// Where the call goes, if that is known.
struct Way {
  std::optional<debugger::CallInstruction> instruction;
  std::optional<debugger::Address> entry;

  explicit operator bool() const { return instruction || entry; }
  /// Gives the address that the call returns to.
  debugger::Address synchronize(NativeContext& path) const {
    if (!instruction) return synchronizeAtCallee(path, *entry);
    return synchronizeAtCall(path, *instruction), instruction->returnAddress;
  }
};

/// Runs the call on a copy of the path, with `mark` in that byte.
std::optional<bool> overwrites(NativeContext& original, const Way& way, const Value& byte,
                               uint8_t mark) {
  if (!way) return std::nullopt;
  prepareToSynchronize(original);
  State copy = original.state;
  copy.frames.back().edit();
  NativeContext path{original.with(copy), original.process,     original.code,
                     original.replayer,   original.breakpoints, original.history};
  const debugger::Address back = way.synchronize(path);
  path.replayer.depart();
  const std::optional<uint64_t> start = knownAddress(path, byte.object);
  if (!start || !path.process.write({*start + byte.bits}, {&mark, 1})) return std::nullopt;
  if (path.process.runTo({back}, 1).reason == debugger::Stop::Cancelled)
    throw Ending{Ending::Cancelled};
  return path.read<uint8_t>(*start + byte.bits) != mark;
}

void checkCall(NativeContext& path, const Routine* callee, const Way& way) {
  const Frame& frame = path.frame();
  const std::optional<debugger::Address> address =
      callee ? path.code.pointerTo(callee->id)
             : debugger::Address{
                   path.evaluate(addressOf(path, frame.registers[frame.call().pointer]))};
  ir::Function unknown;
  if (!callee) unknown.linkName = path.code.symbolAt(*address);
  if (!callee)
    unknown.name =
        unknown.linkName.empty() ? "a function behind a pointer" : llvm::demangle(unknown.linkName);
  // libstdc++ has no symbols for the virtual functions of its private classes.
  if (!callee && unknown.linkName.empty() && frame.function().isLibrary) unknown.linkName = "_Z";
  const ir::Function& function = callee ? *callee->source : unknown;
  // Entering one of these is reported by itself.
  if (function.isUnreadable()) return;

  // A call to where no code is will crash.
  if (address && !(callee && callee->library) && !hasContract(function.linkName) &&
      !path.code.isSystemCode(*address) && path.state.memory.isMapped(address->value, 1)) {
    path.markIncomplete(Incompleteness::Unchecked,
                        fmt::format("`{}` has no source, so it ran with no check", function.name));
    return;
  }
  LibraryCall call(path, function);
  checkContract(call,
                [&](const Value& byte, uint8_t mark) { return overwrites(path, way, byte, mark); });
}

Value scalarResult(NativeContext& path, ir::Type type) {
  debugger::Process& process = path.process;
  const debugger::Registers& registers = process.registers();
  if (type.kind == ir::Type::Void) return {};
  const Bits bits = type.kind != ir::Type::Float
                        ? Bits{registers[Gpr::Rdx]} << 64 | registers[Gpr::Rax]
                    : type.bits > 64 ? process.longDoubleResult()
                                     : process.floatResult(0);
  return Value::of(path.constant(bits, type.bits).expr());
}

/// A call that fails has not filled its buffers, as `stat` of a missing file. One that gives a
/// count has filled only so much.
void keepUnset(NativeContext& path, const ir::Function& callee) {
  constexpr std::array giveCount{"read", "readlink", "pread", "recv"};
  const ir::Type type = path.frame().call().result.type;
  const uint64_t result = path.process.registers()[Gpr::Rax];
  const bool hasFailed = type.kind == ir::Type::Pointer
                             ? result == 0
                             : type.kind == ir::Type::Integer && static_cast<int32_t>(result) == -1;
  if (path.frame().callbacks > 0 ||
      (hasFailed ? !hasContract(callee.linkName)
                 : std::ranges::count(giveCount, callee.linkName) == 0))
    return;
  uint64_t filledEnd = 0;
  if (!hasFailed) {
    const Value buffer = withObject(path, path.frame().arguments().at(1));
    filledEnd = extentOf(path, buffer.object).address + path.evaluate(buffer) + result;
  }
  const auto isUnchanged = [&](uint64_t address) {
    constexpr uint64_t pageSize = debugger::Checkpoint::pageSize;
    const uint8_t* before = path.history.beforeCall->page({address & -pageSize});
    const uint8_t* after = path.state.memory.checkpoint().page({address & -pageSize});
    return before && after && before[address % pageSize] == after[address % pageSize];
  };
  for (const auto& [start, end] : path.history.unsetBeforeCall)
    if (const uint64_t begin = std::max(start, filledEnd);
        begin < end && isReal(begin) && path.state.memory.shadows(begin, end - begin).empty() &&
        std::ranges::all_of(std::views::iota(begin, end), isUnchanged))
      path.state.memory.markUnset(begin, end - begin);
}

void storeAggregateResult(NativeContext& path, const ir::Passing& passing, const Value& target) {
  debugger::Process& process = path.process;
  Memory& memory = path.state.memory;
  const uint64_t address = extentOf(path, target.object).address + path.evaluate(target);
  if (passing.registers[0] == ir::Type::Void)
    return memory.copy(address, process.registers()[Gpr::Rax], passing.aggregateSize,
                       Prediction::Loose);
  unsigned integers = 0;
  unsigned floats = 0;
  for (uint64_t at = 0; at < passing.aggregateSize; at += 8) {
    const uint64_t word = passing.registers[at / 8] == ir::Type::Float
                              ? process.floatResult(floats++)
                              : process.registers()[integers++ == 0 ? Gpr::Rax : Gpr::Rdx];
    memory.store(address + at, std::min<uint64_t>(8, passing.aggregateSize - at), {word},
                 Prediction::Loose);
  }
}

} // namespace

void ProcessBridge::call(ExecutionContext& plain, const Routine* callee) {
  NativeContext path = withProcess(plain);
  if (callee && callee->source->linkName == "__breakpath_native") callee = leaveLibraryCall(path);
  Frame& frame = path.frame();
  const std::string name = nameOfCallee(path, callee);
  const ir::Call& call = frame.call();
  const debugger::FunctionCode* code = frame.routine->code;
  Way way{code ? code->calls[frame.node().call] : std::nullopt};
  if (!way) way.entry = entryOfUnmatched(path, callee);
  checkCall(path, callee, way);
  if (!way) {
    forgetModelledCall(path);
    throw NeedsNativeRun{name, frame.arguments(), true};
  }

  prepareToSynchronize(path);
  if (call.resultAddress != ir::none && frame.registers[call.resultAddress].expr)
    path.concretize(path.term(frame.registers[call.resultAddress].expr), "where a result goes");
  concretizeArguments(path, callee, name);
  frame.returnFromCall = way.synchronize(path);
  frame.awaits = Frame::Awaits::CallResult;
  frame.spAtCall = path.process.registers().sp() + (way.instruction ? 0 : sizeof(void*));
  frame.callbacks = 0;
  path.state.work += nativeCallWork;
}

void takeNativeResult(NativeContext& path) {
  const Frame& frame = path.frame();
  if (frame.callsBack)
    return keepCallbackResult(path, scalarResult(path, {ir::Type::Integer, 32}), 32);
  const ir::Call& call = frame.call();
  if (call.resultAddress != ir::none)
    storeAggregateResult(path, call.result, frame.registers[call.resultAddress]);
  const bool isUsed = frame.node().result != ir::none && !call.result.aggregateSize;
  Value result = isUsed ? scalarResult(path, call.result.type) : Value{};
  const Routine* callee = call.callee == ir::none ? nullptr : &path.image().routine(call.callee);
  if (callee && !callee->source->hasSource()) keepUnset(path, *callee->source);
  if (callee && callee->library && callee->library->afterwards &&
      call.arguments.size() >= callee->library->arity) {
    LibraryCall done(path, *callee->source);
    result = callee->library->afterwards(done, result);
  }
  if (callee && !callee->source->hasSource() && path.evaluate(unsetNumbers(path)))
    markUnset(path, result, path.boolean(true));
  forgetModelledCall(path);
  finishCall(path, result);
}

void noteWantedFile(NativeContext& path) {
  // The C library looks for many files of its own, such as those of locales.
  constexpr std::array takeNames{"fopen",  "fopen64", "freopen", "freopen64", "open",  "open64",
                                 "openat", "access",  "stat",    "stat64",    "lstat", "lstat64"};
  const std::string file = path.process.takeWantedFile();
  if (file.empty() || path.state.frames.empty() || path.frame().awaits != Frame::Awaits::CallResult)
    return;
  const ir::Function* callee = path.frame().namedCallee(path.program);
  const bool isProgramsOwn = callee && (std::ranges::count(takeNames, callee->linkName) > 0 ||
                                        callee->linkName.find("fstream") != std::string::npos ||
                                        callee->linkName.find("filebuf") != std::string::npos);
  // A name that input has a say in was concretized, and is one of many.
  if (isProgramsOwn && (file == debugger::fileOfArgument || !path.history.callSawInput))
    wantFile(path, file);
}

void ProcessBridge::returnFromFunction(ExecutionContext& plain, const Value& result) {
  NativeContext path = withProcess(plain);
  const ir::Function& function = path.frame().function();
  const std::string what = fmt::format("what `{}` returns to code without source", function.name);
  if (path.state.frames.size() == 1 && function.name == "main") {
    const bool hasStatus = path.frame().node().a != ir::none;
    exitUnlessProcessIsNeeded(path, hasStatus ? result : Value{.indeterminate = true}, true);
  } else if (result.isSymbolic() && function.result.type.kind == ir::Type::Integer) {
    // A comparison's few results lie around zero.
    constexpr uint64_t mostResults = 128;
    path.splitOn(path.term(result.expr) + mostResults / 2, mostResults, what);
  } else if (function.result.aggregateSize) {
    concretizeReachable(path, {&result, 1}, Reach::Arguments, what);
  } else if (result.isSymbolic()) {
    path.concretize(path.term(result.expr), what);
  }
  if (path.state.frames.size() > 1 || function.name != "main") {
    path.noteOperands();
    noteValueForProcess(path, result);
  }
  synchronizeAtReturn(path, result);
}

} // namespace breakpath::interp
