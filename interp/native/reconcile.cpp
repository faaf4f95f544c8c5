#include "interp/native/reconcile.h"

#include "interp/native/binding.h"
#include "interp/native/exposure.h"
#include "interp/semantics/context/library_state.h"
#include "interp/semantics/memory/sources.h"
#include "interp/semantics/values/objects.h"

#include <algorithm>

#include <fmt/core.h>
#include <unistd.h>

namespace breakpath::interp {
namespace {

using debugger::Checkpoint;

Bits readBytes(const Checkpoint& checkpoint, uint64_t address, unsigned size) {
  Bits bits = 0;
  for (unsigned i = 0; i < size; ++i)
    if (const uint8_t* page = checkpoint.page({(address + i) & -Checkpoint::pageSize}))
      bits |= Bits{page[(address + i) % Checkpoint::pageSize]} << (8 * i);
  return bits;
}

/// A pointer to what debug info does not locate tells where that is.
void learnTarget(NativeContext& path, const Value& pointer, uint64_t actual) {
  const uint64_t start = actual - path.evaluate(pointer);
  if (isProvisional(path, pointer.object)) {
    if (path.state.memory.isMapped(start, 1) || start >= path.process.registers().sp().value)
      bindObject(path, pointer.object, start);
  } else if (pointer.object.kind() == ObjectId::Literal) {
    const std::string& text = path.program.literals[pointer.object.literal()];
    for (size_t i = 0; i < text.size(); ++i)
      if (readBytes(*path.image().launched, start + i, 1) != static_cast<uint8_t>(text[i])) return;
    path.image().literals.seenAt[pointer.object.literal()] = start;
  }
}

void bindThroughPointers(NativeContext& path, const Checkpoint& actual) {
  for (bool boundAny = true; std::exchange(boundAny, false);) {
    for (const Shadow& shadow : path.state.memory.shadows(0, literalStart)) {
      if (!shadow.isWholePointer() || !isProvisional(path, shadow.value.object)) continue;
      learnTarget(path, shadow.value, readBytes(actual, shadow.address, shadow.size));
      boundAny |= !isProvisional(path, shadow.value.object);
    }
  }
}

/// Nothing if it points to something that has no address any more, or none yet.
std::optional<Bits> predictedBits(NativeContext& path, const Value& value) {
  if (!value.object) return value.expr ? path.evaluate(path.term(value.expr)) : value.bits;
  const auto start = knownAddress(path, value.object);
  return start ? std::optional<Bits>(*start + path.evaluate(value)) : std::nullopt;
}

bool stillHolds(NativeContext& path, const Shadow& shadow, const Checkpoint& actual, After after) {
  if (shadow.value.object.kind() == ObjectId::Arguments) return true;
  const Bits found = readBytes(actual, shadow.address, shadow.size);
  if (shadow.isWholePointer() && shadow.value.object.kind() == ObjectId::Literal)
    learnTarget(path, shadow.value, found);
  if (const auto predicted = predictedBits(path, shadow.value))
    return (*predicted >> (8 * shadow.first) & solver::lowBits(8 * shadow.size)) == found;
  return after == After::Synchronizing ||
         found == readBytes(path.state.memory.checkpoint(), shadow.address, shadow.size);
}

/// Such a pointer finds its object again from its address, so it need not be carried along.
bool isPlainHeapPointer(NativeContext& path, const Shadow& shadow) {
  const Value& pointer = shadow.value;
  if (!pointer.object.isHeap() || pointer.expr || pointer.subObject || !shadow.isWholePointer())
    return false;
  const Extent extent = extentOf(path, pointer.object);
  return extent.isAlive && pointer.bits <= extent.capacity;
}

std::string nameAt(NativeContext& path, uint64_t address) {
  const ObjectId object = objectAt(path, address);
  if (!object) return fmt::format("the byte at {:#x}", address);
  return fmt::format("byte {} of {}", address - extentOf(path, object).address,
                     describe(path, object).name);
}

Term standardInputOffset(NativeContext& path) {
  return lesserOf(path.term(path.state.input.position), path.inputs().length());
}

bool tookSameInput(NativeContext& path, const debugger::InputProgress& actual) {
  const InputState& predicted = path.state.input;
  // Once `stdin` is on another file, standard input has been left for good.
  if (openingOf(path, STDIN_FILENO).kind != runtime::Opening::None)
    return actual.calls == *predicted.calls;
  // A seek may have gone past the end.
  return std::min<Bits>(actual.standardInputOffset - actual.hasPushedBackByte,
                        path.evaluate(path.inputs().length())) ==
             path.evaluate(standardInputOffset(path)) &&
         actual.endOfFileFlag == (path.evaluate(path.term(predicted.endOfFileFlag)) != 0) &&
         actual.calls == *predicted.calls;
}

/// A value that input decides may wait in a register or a spill slot while the frame is in a call.
bool mayHoldInputOutsideMemory(const NativeContext& path, const Frame& frame) {
  if (std::ranges::any_of(frame.variadicArguments, &Value::isSymbolic)) return true;
  // Clang keeps `this` and the address of the result at hand for all of the function.
  for (const ir::Parameter& parameter : frame.function().parameters) {
    const ir::Local& local = frame.function().locals[parameter.local];
    if ((local.name == "this" || local.isIndirect) &&
        path.state.memory.holdsInput(frame.localAddresses[parameter.local], local.size))
      return true;
  }
  if (frame.awaits == Frame::Awaits::Exit || frame.awaits == Frame::Awaits::NextStatement ||
      frame.node().op == ir::Op::Statement)
    return false;
  if (std::ranges::any_of(pendingValues(path, frame), &Value::isSymbolic)) return true;
  // The compiler may have loaded early what the source loads after the call.
  const ir::Function& function = frame.function();
  for (ir::NodeId at = frame.pc + 1; at < path.program.statements[frame.statement].end; ++at) {
    const ir::Op op = function.nodes[at].op;
    if (op == ir::Op::Branch) break;
    if ((op == ir::Op::Load || op == ir::Op::LoadLocal || op == ir::Op::LoadBits) &&
        path.image().analysis.mayHoldInput(frame.routine->id, at))
      return true;
  }
  return false;
}

} // namespace

std::optional<std::string> reconcile(NativeContext& path, After after) {
  Memory& memory = path.state.memory;
  const std::shared_ptr<const Checkpoint> actual = path.process.checkpoint();
  std::optional<uint64_t> wrong;
  if (after == After::Synchronizing) {
    retireDeadLocals(path);
    bindThroughPointers(path, *actual);
    wrong = memory.firstMisprediction(*actual);
  }
  std::vector<Shadow> dropped;
  for (const Shadow& shadow : memory.shadows(0, literalStart)) {
    const bool isExact = shadow.prediction == Prediction::Exact;
    if (stillHolds(path, shadow, *actual, after)) {
      if (isPlainHeapPointer(path, shadow)) dropped.push_back(shadow);
    } else if (after == After::NativeRun) {
      dropped.push_back(shadow);
      if (shadow.value.isSymbolic() && isExact)
        path.markIncomplete(
            Incompleteness::ConcretizedValue,
            fmt::format("native code changed {}, which held input", nameAt(path, shadow.address)));
    } else if (isExact || shadow.value.object) {
      dropped.push_back(shadow);
      if (!wrong && isExact) wrong = shadow.address;
    }
  }
  std::optional<std::string> mismatch;
  if (wrong) mismatch = nameAt(path, *wrong);
  for (const Shadow& shadow : dropped) memory.forget(shadow.address, shadow.size);
  memory.rebase(actual, after == After::NativeRun);

  const debugger::InputProgress& progress = actual->progress();
  const bool readAgain =
      std::exchange(path.state.replayLog.readCalls, progress.readCalls) != progress.readCalls;
  // To read a byte and push it back leaves the position as it was.
  const bool readAhead =
      std::exchange(path.state.replayLog.standardInputOffset, progress.standardInputOffset) !=
      progress.standardInputOffset;
  const bool mayHavePeeked =
      progress.hasPushedBackByte && (readAhead || path.image().nativeCodeMayPushBack);
  if (!tookSameInput(path, progress) ||
      ((readAgain || mayHavePeeked) && after == After::NativeRun)) {
    if (after == After::Synchronizing && !mismatch) mismatch = "how much input was read";
    adoptInputProgress(path, progress);
  }
  return mismatch;
}

static std::optional<std::string> compareArguments(NativeContext& path, bool learns) {
  using debugger::Gpr;
  constexpr std::array order{Gpr::Rdi, Gpr::Rsi, Gpr::Rdx, Gpr::Rcx, Gpr::R8, Gpr::R9};
  const Frame& frame = path.frame();
  const ir::Call& call = frame.call();
  size_t used = call.result.aggregateSize && call.result.registers[0] == ir::Type::Void ? 1 : 0;
  for (size_t i = 0; i < call.arguments.size() && used < order.size(); ++i) {
    const ir::Passing& passing = call.arguments[i].passing;
    if (passing.type.kind == ir::Type::Float) continue;
    if (passing.aggregateSize || passing.type.bits > 64) break;
    const uint64_t actual = path.process.registers()[order[used++]];
    const Value& argument = frame.registers[call.arguments[i].value];
    if (learns) learnTarget(path, argument, actual);
    if (!learns && argument.object.kind() == ObjectId::Literal) continue;
    const auto predicted = predictedBits(path, argument);
    if (predicted && !argument.indeterminate && *predicted != truncated(actual, passing.type.bits))
      return fmt::format("argument {} of a call", i + 1);
  }
  return std::nullopt;
}

std::optional<std::string> reconcileArguments(NativeContext& path) {
  return compareArguments(path, true);
}

bool hasPredictedArguments(NativeContext& path) { return !compareArguments(path, false); }

void keepResumePoint(NativeContext& path) {
  State& state = path.state;
  ReplayLog& replayLog = state.replayLog;
  ResumePoint point{state.memory.sharedCheckpoint(), replayLog.segment, state.model};
  if (!point.checkpoint->canBeRestored()) return;
  // What stdio has read ahead from a file or a connection cannot be patched.
  bool isPatchable = !point.checkpoint->progress().hasPushedBackByte &&
                     state.input.openSources.empty() && !Note(path, Note::Unpatchable).isSet();
  for (const Shadow& shadow : state.memory.shadows()) {
    if (!shadow.value.isSymbolic()) continue;
    isPatchable &= isReal(shadow.address) && (!shadow.value.object || shadow.isWholePointer());
    if (!isPatchable) break;
    Term bytes = path.term(shadow.value.expr);
    if (shadow.value.object)
      bytes = bytes + (readBytes(*point.checkpoint, shadow.address, 8) - path.evaluate(bytes));
    point.patches.push_back(
        {{shadow.address}, bytes.extract(8 * shadow.first, 8 * shadow.size).expr()});
  }
  for (const Cow<Frame>& frame : state.frames)
    isPatchable = isPatchable && !mayHoldInputOutsideMemory(path, *frame);
  point.standardInputOffset = standardInputOffset(path).expr();
  point.endOfFileFlag = state.input.endOfFileFlag;

  replayLog.latest = std::make_shared<ResumePoint>(std::move(point));
  if (isPatchable || !state.input.anyTaken) replayLog.patchable = replayLog.latest;
  if (!state.input.anyTaken) replayLog.pristine = replayLog.latest;
}

} // namespace breakpath::interp
