#include "merge/dataflow.h"

#include "interp/semantics/memory/region.h"
#include "interp/semantics/values/arithmetic.h"

namespace breakpath::merge {
namespace {

using interp::Term;
using interp::TraceEvent;
using ir::Op;

/// Its result is a formula over its operands, and it has no other effect.
bool isArithmetic(const TraceEvent& event) {
  const ir::Node& node = *event.node;
  if (node.op == Op::Index || node.op == Op::Member) return event.outcome;
  if (node.type.kind == ir::Type::Pointer || node.from.kind == ir::Type::Pointer) return false;
  return node.op == Op::Copy || (node.op >= Op::Add && node.op <= Op::Convert);
}

/// It cannot fail, so it does not matter unless its result does.
bool isHarmless(Op op) {
  return (op >= Op::Constant && op <= Op::PointerDifference) ||
         (op >= Op::Add && op <= Op::Convert) || op == Op::LabelAddress;
}

} // namespace

ByteSet::Range bytesAt(uint64_t address, uint64_t size) { return {address, address + size}; }

void Dataflow::node(const TraceEvent& event) {
  const ir::Node& node = *event.node;
  const RegisterName result{event.depth, node.result};
  if (node.op == Op::LoadLocal) return load(event, event.address);
  if (node.op == Op::StoreLocal)
    return store(bytesAt(event.address, interp::sizeOf(node.type)), {event.depth, node.a},
                 node.type.kind != ir::Type::Pointer);
  if (!isHarmless(node.op)) return opaqueNode(event);

  if (pins.has(result) || (demands.wantsRegister(result) && !isArithmetic(event)))
    return opaqueNode(event);
  if (const auto demand = demands.takeRegister(result)) arithmetic(event, *demand);
  // A divisor that was safe for this path has to be the same.
  if (node.op == Op::Divide || node.op == Op::Remainder)
    pins.pin(RegisterName{event.depth, node.b});
}

void Dataflow::arithmetic(const TraceEvent& event, DemandId demand) {
  const ir::Node* node = event.node;
  const bool movesPointer = node->op == Op::Index || node->op == Op::Member;
  const unsigned width = movesPointer              ? 64
                         : node->op == Op::Copy    ? demands.widthOf(demand)
                         : node->op == Op::Convert ? node->from.bits
                                                   : node->type.bits;
  const DemandId left = demands.ofRegister({event.depth, node->a}, width);
  const DemandId right =
      node->b == ir::none ? left : demands.ofRegister({event.depth, node->b}, width);
  demands.answer(demand, left, right, [node](Term a, Term b) {
    switch (node->op) {
    case Op::Copy: return a;
    case Op::Index: return a + b * node->scale;
    case Op::Member: return a + node->offset;
    case Op::Convert: return interp::conversionFormula(a, node->from, node->type);
    default: return interp::operationFormula(*node, a, b);
    }
  });
}

void Dataflow::opaqueNode(const TraceEvent& event) {
  const ir::Node& node = *event.node;
  define({event.depth, node.result}, event.value);
  for (const ir::Register operand : {node.a, node.b})
    if (operand != ir::none) pins.pin(RegisterName{event.depth, operand});
}

void Dataflow::define(RegisterName name, const interp::Value& value) {
  pins.release(name);
  if (const auto demand = demands.takeRegister(name)) demands.answer(*demand, value);
}

void Dataflow::returnInto(const TraceEvent& event) {
  const RegisterName result{event.depth, event.operand};
  const RegisterName returned{event.depth + 1, event.returned};
  if (pins.has(result) ||
      (demands.wantsRegister(result) && event.node->type.kind == ir::Type::Pointer)) {
    define(result, event.value);
    pins.pin(returned);
  } else if (const auto demand = demands.takeRegister(result)) {
    demands.answer(*demand, demands.ofRegister(returned, demands.widthOf(*demand)));
  }
}

void Dataflow::load(const TraceEvent& event, uint64_t address) {
  const ir::Type type = event.node->type;
  const RegisterName result{event.depth, event.node->result};
  if (!wants(result)) return;
  const ByteSet::Range bytes = bytesAt(address, interp::sizeOf(type));
  if (pins.has(result) || pins.memory.covers(bytes) || type.kind == ir::Type::Pointer ||
      event.value.indeterminate) {
    define(result, event.value);
    return pins.memory.add(bytes);
  }
  const Expr actual =
      event.value.expr ? event.value.expr : terms_.constant(event.value.bits, type.bits);
  demands.answer(*demands.takeRegister(result), demands.ofMemory(bytes, actual));
}

void Dataflow::store(ByteSet::Range bytes, RegisterName from, bool isNumber) {
  bool isPinned = pins.memory.overlaps(bytes);
  const std::vector<Demands::OfMemory> wanted = demands.takeMemory(bytes);
  for (const Demands::OfMemory& each : wanted) isPinned |= !isNumber || each.bytes != bytes;
  for (const Demands::OfMemory& each : wanted) {
    if (!isPinned) {
      demands.answer(each.id, demands.ofRegister(from, demands.widthOf(each.id)));
      continue;
    }
    demands.answer(each.id, each.actual);
    pins.memory.add(each.bytes);
  }
  if (isPinned) pins.pin(from);
  pins.memory.remove(bytes);
}

void Dataflow::mayOverwrite(ByteSet::Range bytes) {
  for (const Demands::OfMemory& each : demands.takeMemory(bytes)) {
    demands.answer(each.id, each.actual);
    pins.memory.add(each.bytes);
  }
}

void Dataflow::overwrite(ByteSet::Range bytes) {
  mayOverwrite(bytes);
  pins.memory.remove(bytes);
}

void Dataflow::copy(ByteSet::Range to, uint64_t from) {
  const auto sourceOf = [&](ByteSet::Range part) {
    return bytesAt(from + (part.begin - to.begin), part.end - part.begin);
  };
  for (const Demands::OfMemory& each : demands.takeMemory(to)) {
    if (to.begin <= each.bytes.begin && each.bytes.end <= to.end) {
      demands.answer(each.id, demands.ofMemory(sourceOf(each.bytes), each.actual));
    } else {
      demands.answer(each.id, each.actual);
      pins.memory.add(each.bytes);
    }
  }
  const std::vector<ByteSet::Range> pinned = pins.memory.within(to);
  pins.memory.remove(to);
  for (const ByteSet::Range part : pinned) pins.memory.add(sourceOf(part));
}

} // namespace breakpath::merge
