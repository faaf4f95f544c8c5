#include "interp/semantics/memory/unset.h"

#include "interp/semantics/context/checks.h"
#include "interp/semantics/memory/reachability.h"
#include "interp/semantics/values/arithmetic.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

using ir::Op;

/// Whether the rest of the statement does nothing with the result of the node but store it.
bool isOnlyCopied(const ir::Program& program, const Frame& frame) {
  const ir::Function& function = frame.function();
  const ir::Register loaded = frame.node().result;
  for (ir::NodeId at = frame.pc + 1; at < program.statements[frame.statement].end; ++at) {
    const ir::Node& node = function.nodes[at];
    if (node.op == Op::StoreLocal || (node.op == Op::Store && node.a != loaded)) continue;
    bool isUsed = false;
    ir::forEachOperand(function, node, [&](ir::Register each) { isUsed |= each == loaded; });
    if (isUsed) return false;
  }
  return true;
}

/// The address and size of each local that the frame's native run does not assign, and that no
/// pointer leads to yet.
std::map<uint64_t, uint64_t> untouchedLocals(const ExecutionContext& path, const Frame& frame,
                                             std::span<const ir::StatementId> alsoRuns) {
  const ir::Function& function = frame.function();
  const ir::Statement& current = path.program.statements[frame.statement];
  NodeRange runs =
      frame.awaits == Frame::Awaits::Exit ? frame.delegated : NodeRange{current.begin, current.end};
  for (const ir::StatementId id : alsoRuns)
    runs = {std::min(runs.begin, path.program.statements[id].begin),
            std::max(runs.end, path.program.statements[id].end)};

  std::vector<bool> isTouched(function.locals.size());
  for (ir::NodeId at{}; at < runs.end; ++at)
    if (const ir::Node& node = function.nodes[at];
        node.op == Op::LocalAddress || (node.op == Op::StoreLocal && at >= runs.begin))
      isTouched[node.local] = true;

  // A local of an inner block may share its place with another.
  std::map<uint64_t, uint64_t> untouched;
  for (ir::LocalId local{}; local < function.locals.size(); ++local)
    if (const ir::Local& declared = function.locals[local];
        !isTouched[local] && isReal(frame.localAddresses[local]) && declared.size > 0 &&
        declared.scopeBegin <= runs.begin && declared.scopeEnd >= runs.end)
      untouched.emplace(frame.localAddresses[local], declared.size);
  return untouched;
}

} // namespace

Term isUnset(ExecutionContext& path, uint64_t address, unsigned size) {
  const Memory& memory = path.state.memory;
  if (path.trace) path.trace->addBytes(TraceEvent::Read, address, size);
  Term any = path.boolean(false);
  for (uint64_t at = address; at < address + size; ++at) {
    if (!memory.isUnset(at)) continue;
    const std::vector<Shadow> shadows = memory.shadows(at, 1);
    const auto& known = path.unsetWhen();
    const auto found = shadows.empty() ? known.end() : known.find(shadows[0].value.expr);
    if (found == known.end() && (shadows.empty() || !shadows[0].value.isSymbolic()))
      return path.boolean(true);
    if (found == known.end()) continue;
    any = any || path.term(found->second);
  }
  return any;
}

Term isUnsetBehind(ExecutionContext& path, const Value& pointer, unsigned size) {
  constexpr uint64_t mostPlaces = 4096;
  const Extent extent = extentOf(path, pointer.object);
  if (!pointer.expr) return isUnset(path, extent.address + pointer.bits, size);
  const Term offset = path.term(pointer.expr);
  const uint64_t step = uint64_t{1} << std::min(pointer.expr.trailingZeros(), 12U);
  const solver::Interval range = path.rangeOf(offset, mostPlaces * step);
  const uint64_t last = std::min<Bits>(range.greatest, extent.capacity - size);
  Term any = path.boolean(false);
  if (!pointer.object || range.least > last) return any;
  for (uint64_t at = (range.least + step - 1) / step * step; at <= last; at += step)
    if (const Term unset = isUnset(path, extent.address + at, size); !unset.isFalse())
      any = any || (offset == at && unset);
  return any;
}

void settleUnset(ExecutionContext& path, uint64_t address, unsigned size, Value& loaded) {
  // A word of which only a part is set may well be masked before it is used.
  const Term when = isUnset(path, address, 1) && isUnset(path, address + size - 1, 1);
  const bool mayBeUnset = path.findInput(when, BugKind::UninitializedRead).has_value();
  if (!mayBeUnset) path.repeatably([&] { path.state.memory.markSet(address, size); });
  markUnset(path, loaded, mayBeUnset ? when : path.boolean(false));
}

bool checkLoadIsSet(ExecutionContext& path, const Frame& frame) {
  const ir::Node& node = frame.node();
  if (node.op != Op::Load && node.op != Op::LoadLocal && node.op != Op::LoadBits) return false;
  const unsigned size = node.op == Op::LoadBits ? node.bytesOfField() : sizeOf(node.type);
  Value pointer = Value::startOf({ObjectId::Local, frame.serial, node.local});
  if (node.op != Op::LoadLocal) {
    path.noteUse(node.a);
    Region source(path, frame.registers[node.a], Access::Read);
    source.check({size});
    pointer = source.pointer();
  } else if (frame.ranNatively && !isReal(frame.localAddresses[node.local])) {
    return false;
  }
  const Term happens = isUnsetBehind(path, pointer, size);
  if (happens.isFalse()) return false;
  if (node.op != Op::LoadBits && isOnlyCopied(path.program, frame)) return path.branch(happens);
  reportUnset(path, happens, pointer.object);
  return false;
}

Term unsetNumbers(ExecutionContext& path) {
  const Frame& frame = path.frame();
  Term when = path.boolean(false);
  if (frame.node().result == ir::none || frame.node().type.kind == ir::Type::Pointer) return when;
  for (const auto& argument : frame.call().arguments) {
    if (argument.passing.type.kind == ir::Type::Pointer) return path.boolean(false);
    if (const Value& value = frame.registers[argument.value]; value.isUnset) {
      path.noteUse(argument.value);
      when = when || path.isUnset(value);
    }
  }
  return when;
}

void reportUnset(ExecutionContext& path, Term happens, ObjectId source) {
  if (happens.isFalse()) return;
  path.check(
      {BugKind::UninitializedRead, happens, [&](ExecutionContext& witness, Finding& finding) {
         if (source) finding.object = describe(witness, source);
         finding.message = fmt::format("read of {} where nothing has set it",
                                       source ? finding.object->name : "memory");
         return std::nullopt;
       }});
}

Value partlySet(ExecutionContext& path, uint64_t address, Term when, Term value, Term mixed) {
  const Term wasUnset = isUnset(path, address, value.width() / 8);
  if (wasUnset.isFalse()) return Value::of(mixed.expr());
  // What lay there may be the very value, and then `mixed` is no formula to know the bytes by.
  if (mixed.expr() == value.expr()) mixed = when.choose(value, ~value);
  path.unsetWhen()[mixed.expr()] = (wasUnset && !when).expr();
  return {.expr = mixed.expr(), .isUnset = true};
}

std::vector<std::pair<uint64_t, uint64_t>>
assumeSetNatively(ExecutionContext& path, std::span<const ir::StatementId> alsoRuns) {
  std::vector<std::pair<uint64_t, uint64_t>> runs;
  State& state = path.state;
  if (state.frames.empty()) return state.memory.markSet(0, literalStart), runs;
  const Frame& waiting = *state.frames.back();
  bool anyWasUnset = false;
  const auto markSet = [&](uint64_t address, uint64_t size) {
    std::ranges::copy(state.memory.unsetWithin(address, size), std::back_inserter(runs));
    anyWasUnset |= state.memory.markSet(address, size);
    return true;
  };
  if (waiting.awaits == Frame::Awaits::CallResult) {
    forEachReachable(path, waiting.arguments(),
                     path.image().hasCodeWithoutSource ? Reach::Everything : Reach::Arguments,
                     markSet, [](const Value&) {});
  } else {
    // From gap to gap between the locals that stay as they are.
    uint64_t from = 0;
    for (const auto& [address, size] : untouchedLocals(path, waiting, alsoRuns)) {
      anyWasUnset |= state.memory.markSet(from, address - from);
      from = address + size;
    }
    anyWasUnset |= state.memory.markSet(from, literalStart - from);
  }
  if (anyWasUnset && path.options().checks.uninitializedRead &&
      waiting.awaits != Frame::Awaits::CallResult)
    path.markIncomplete(Incompleteness::Unchecked,
                        "code that ran natively may have read memory that nothing set");
  return runs;
}

} // namespace breakpath::interp
