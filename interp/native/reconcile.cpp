#include "interp/native/reconcile.h"

#include "interp/native/binding.h"
#include "interp/native/exposure.h"
#include "interp/semantics/values/objects.h"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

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
void learnTarget(NativeContext& context, const Value& pointer, uint64_t actual) {
  const uint64_t start = actual - context.evaluate(pointer);
  if (isProvisional(context, pointer.object)) {
    if (context.state.memory.isMapped(start, 1) || start >= context.process.registers().sp().value)
      bindObject(context, pointer.object, start);
  } else if (pointer.object.kind() == ObjectId::Literal) {
    const std::string& text = context.program.literals[pointer.object.literal()];
    for (size_t i = 0; i < text.size(); ++i)
      if (readBytes(*context.image().launched, start + i, 1) != static_cast<uint8_t>(text[i]))
        return;
    context.image().literals.seenAt[pointer.object.literal()] = start;
  }
}

void bindThroughPointers(NativeContext& context, const Checkpoint& actual) {
  for (bool boundAny = true; std::exchange(boundAny, false);) {
    for (const Shadow& shadow : context.state.memory.shadows(0, literalStart)) {
      if (!shadow.isWholePointer() || !isProvisional(context, shadow.value.object)) continue;
      learnTarget(context, shadow.value, readBytes(actual, shadow.address, shadow.size));
      boundAny |= !isProvisional(context, shadow.value.object);
    }
  }
}

/// Nothing if it points to something that has no address any more, or none yet.
std::optional<Bits> predictedBits(NativeContext& context, const Value& value) {
  if (!value.object) return value.expr ? context.evaluate(context.term(value.expr)) : value.bits;
  const auto start = knownAddress(context, value.object);
  return start ? std::optional<Bits>(*start + context.evaluate(value)) : std::nullopt;
}

bool stillHolds(NativeContext& context, const Shadow& shadow, const Checkpoint& actual,
                After after) {
  if (shadow.value.object.kind() == ObjectId::Arguments) return true;
  const Bits found = readBytes(actual, shadow.address, shadow.size);
  if (shadow.isWholePointer() && shadow.value.object.kind() == ObjectId::Literal)
    learnTarget(context, shadow.value, found);
  if (const auto predicted = predictedBits(context, shadow.value))
    return (*predicted >> (8 * shadow.first) & solver::lowBits(8 * shadow.size)) == found;
  return after == After::Synchronizing ||
         found == readBytes(context.state.memory.checkpoint(), shadow.address, shadow.size);
}

/// Such a pointer finds its object again from its address, so it need not be carried along.
bool isPlainHeapPointer(NativeContext& context, const Shadow& shadow) {
  const Value& pointer = shadow.value;
  if (!pointer.object.isHeap() || pointer.expr || pointer.subObject || !shadow.isWholePointer())
    return false;
  const Extent extent = extentOf(context, pointer.object);
  return extent.isAlive && pointer.bits <= extent.capacity;
}

std::string nameAt(NativeContext& context, uint64_t address) {
  const ObjectId object = objectAt(context, address);
  if (!object) return fmt::format("the byte at {:#x}", address);
  return fmt::format("byte {} of {}", address - extentOf(context, object).address,
                     describe(context, object).name);
}

Term standardInputOffset(NativeContext& context) {
  return lesserOf(context.term(context.state.input.position), context.inputs().length());
}

bool tookSameInput(NativeContext& context, const debugger::InputProgress& actual) {
  const InputState& predicted = context.state.input;
  // A seek may have gone past the end.
  return std::min<Bits>(actual.standardInputOffset - actual.hasPushedBackByte,
                        context.evaluate(context.inputs().length())) ==
             context.evaluate(standardInputOffset(context)) &&
         actual.endOfFileFlag == (context.evaluate(context.term(predicted.endOfFileFlag)) != 0) &&
         actual.calls == *predicted.calls;
}

/// A value that input decides may wait in a register or a spill slot while the frame is in a call.
bool mayHoldInputOutsideMemory(const NativeContext& context, const Frame& frame) {
  if (std::ranges::any_of(frame.variadicArguments, &Value::isSymbolic)) return true;
  // Clang keeps `this` and the address of the result at hand for all of the function.
  for (const ir::Parameter& parameter : frame.function().parameters) {
    const ir::Local& local = frame.function().locals[parameter.local];
    if ((local.name == "this" || local.isIndirect) &&
        std::ranges::any_of(
            context.state.memory.shadows(frame.localAddresses[parameter.local], local.size),
            [](const Shadow& each) { return each.value.isSymbolic(); }))
      return true;
  }
  if (frame.awaits == Frame::Awaits::Exit || frame.awaits == Frame::Awaits::NextStatement ||
      frame.node().op == ir::Op::Statement)
    return false;
  if (std::ranges::any_of(pendingValues(context, frame), &Value::isSymbolic)) return true;
  // The compiler may have loaded early what the source loads after the call.
  const ir::Function& function = frame.function();
  for (ir::NodeId at = frame.pc + 1; at < context.program.statements[frame.statement].end; ++at) {
    const ir::Op op = function.nodes[at].op;
    if (op == ir::Op::Branch) break;
    if ((op == ir::Op::Load || op == ir::Op::LoadLocal || op == ir::Op::LoadBits) &&
        context.image().analysis.mayHoldInput(frame.routine->id, at))
      return true;
  }
  return false;
}

} // namespace

std::optional<std::string> reconcile(NativeContext& context, After after) {
  Memory& memory = context.state.memory;
  const std::shared_ptr<const Checkpoint> actual = context.process.checkpoint();
  std::optional<uint64_t> wrong;
  if (after == After::Synchronizing) {
    retireDeadLocals(context);
    bindThroughPointers(context, *actual);
    wrong = memory.firstMisprediction(*actual);
  }
  std::vector<Shadow> dropped;
  for (const Shadow& shadow : memory.shadows(0, literalStart)) {
    const bool isExact = shadow.prediction == Prediction::Exact;
    if (stillHolds(context, shadow, *actual, after)) {
      if (isPlainHeapPointer(context, shadow)) dropped.push_back(shadow);
    } else if (after == After::NativeRun) {
      dropped.push_back(shadow);
      if (shadow.value.isSymbolic() && isExact)
        context.markIncomplete(Incompleteness::ConcretizedValue,
                               fmt::format("native code changed {}, which held input",
                                           nameAt(context, shadow.address)));
    } else if (isExact || shadow.value.object) {
      dropped.push_back(shadow);
      if (!wrong && isExact) wrong = shadow.address;
    }
  }
  std::optional<std::string> mismatch;
  if (wrong) mismatch = nameAt(context, *wrong);
  for (const Shadow& shadow : dropped) memory.forget(shadow.address, shadow.size);
  memory.rebase(actual, after == After::NativeRun);

  const debugger::InputProgress& progress = actual->progress();
  const bool readAgain =
      std::exchange(context.state.replayLog.readCalls, progress.readCalls) != progress.readCalls;
  if (!tookSameInput(context, progress) || (readAgain && after == After::NativeRun)) {
    if (after == After::Synchronizing && !mismatch) mismatch = "how much input was read";
    adoptInputProgress(context, progress);
  }
  return mismatch;
}

static std::optional<std::string> compareArguments(NativeContext& context, bool learns) {
  using debugger::Gpr;
  constexpr std::array order{Gpr::Rdi, Gpr::Rsi, Gpr::Rdx, Gpr::Rcx, Gpr::R8, Gpr::R9};
  const Frame& frame = context.frame();
  const ir::Call& call = frame.call();
  size_t used = call.result.aggregateSize && call.result.registers[0] == ir::Type::Void ? 1 : 0;
  for (size_t i = 0; i < call.arguments.size() && used < order.size(); ++i) {
    const ir::Passing& passing = call.arguments[i].passing;
    if (passing.type.kind == ir::Type::Float) continue;
    if (passing.aggregateSize || passing.type.bits > 64) break;
    const uint64_t actual = context.process.registers()[order[used++]];
    const Value& argument = frame.registers[call.arguments[i].value];
    if (learns) learnTarget(context, argument, actual);
    if (!learns && argument.object.kind() == ObjectId::Literal) continue;
    const auto predicted = predictedBits(context, argument);
    if (predicted && !argument.indeterminate && *predicted != truncated(actual, passing.type.bits))
      return fmt::format("argument {} of a call", i + 1);
  }
  return std::nullopt;
}

std::optional<std::string> reconcileArguments(NativeContext& context) {
  return compareArguments(context, true);
}

bool hasPredictedArguments(NativeContext& context) { return !compareArguments(context, false); }

void keepResumePoint(NativeContext& context) {
  State& state = context.state;
  ReplayLog& replayLog = state.replayLog;
  ResumePoint point{state.memory.sharedCheckpoint(), replayLog.segment, state.model};
  if (!point.checkpoint->canBeRestored()) return;
  // What stdio has read ahead from a file or a connection cannot be patched.
  bool isPatchable =
      !point.checkpoint->progress().hasPushedBackByte && state.input.openSources.empty();
  for (const Shadow& shadow : state.memory.shadows()) {
    if (!shadow.value.isSymbolic()) continue;
    isPatchable &= isReal(shadow.address) && (!shadow.value.object || shadow.isWholePointer());
    if (!isPatchable) break;
    Term bytes = context.term(shadow.value.expr);
    if (shadow.value.object)
      bytes = bytes + (readBytes(*point.checkpoint, shadow.address, 8) - context.evaluate(bytes));
    point.patches.push_back(
        {{shadow.address}, bytes.extract(8 * shadow.first, 8 * shadow.size).expr()});
  }
  for (const Cow<Frame>& frame : state.frames)
    isPatchable = isPatchable && !mayHoldInputOutsideMemory(context, *frame);
  point.standardInputOffset = standardInputOffset(context).expr();
  point.endOfFileFlag = state.input.endOfFileFlag;

  replayLog.latest = std::make_shared<ResumePoint>(std::move(point));
  if (isPatchable || !state.input.anyTaken) replayLog.patchable = replayLog.latest;
  if (!state.input.anyTaken) replayLog.pristine = replayLog.latest;
}

} // namespace breakpath::interp
