#include "interp/semantics/control/native_statement.h"

#include "interp/semantics/control/execute.h"
#include "interp/semantics/memory/region.h"

namespace breakpath::interp {
namespace {

using ir::Op;

/// Goes through the nodes on a copy of the state.
class Rehearsal {
public:
  explicit Rehearsal(ExecutionContext& path)
      : path_(path), frame_(path.frame()), isKnown_(frame_.registers.size(), true) {}

  bool run() {
    const ir::NodeId end = path_.program.statements[frame_.statement].end;
    if (frame_.node().op == Op::Call) hasStored_ = true;
    for (bool isFirst = true; frame_.pc < end; ++frame_.pc, isFirst = false) {
      const ir::Node& node = frame_.node();
      if (node.op == Op::Native && !node.isContained) return false;
      if (!isFirst && !check(node)) return false;
      if (node.result == ir::none) continue;
      isKnown_[node.result] = !isFirst && canEvaluate(node);
      if (isKnown_[node.result]) frame_.registers[node.result] = evaluatePurely(path_, node);
    }
    return true;
  }

private:
  bool check(ir::Register address, uint64_t size, Access access) {
    const Value& pointer = frame_.registers[address];
    // A check that depends on input would have to narrow the path itself.
    if (!isKnown_[address] || pointer.expr || (hasBranched_ && !pointer.object)) return false;
    const Extent extent = extentOf(path_, withObject(path_, pointer).object);
    if (extent.size.expr) return false;
    if (hasBranched_)
      return extent.isAlive && pointer.bits + size <= extent.size.bits &&
             pointer.bits < extent.size.bits;
    Region(path_, pointer, access).check({size});
    return true;
  }

  /// A callee with code of its own gets a breakpoint if it needs one. `std::allocator` holds
  /// nothing.
  bool isHarmless(const ir::Call& call) const {
    if (call.callee == ir::none) return false;
    const Routine& callee = path_.image().routine(call.callee);
    if (callee.source->hasSource())
      return callee.code || callee.source->linkName.starts_with("_ZNSa");
    return std::ranges::all_of(call.arguments, [&](const ir::Argument& each) {
      return each.passing.type.kind != ir::Type::Pointer || each.passing.aggregateSize ||
             (isKnown_[each.value] &&
              frame_.registers[each.value].object.kind() == ObjectId::Literal);
    });
  }

  bool check(const ir::Node& node) {
    switch (node.op) {
    case Op::Load: return check(node.a, sizeOf(node.type), Access::Read);
    case Op::LoadBits: return check(node.a, node.bytesOfField(), Access::Read);
    case Op::Store: return hasStored_ = true, check(node.a, sizeOf(node.type), Access::Write);
    case Op::StoreBits: return hasStored_ = true, check(node.a, node.bytesOfField(), Access::Write);
    case Op::CopyBytes:
      hasStored_ |= !isTemporary(node.a);
      return check(node.b, node.byteCount, Access::Read) &&
             check(node.a, node.byteCount, Access::Write);
    case Op::ZeroBytes: return hasStored_ = true, check(node.a, node.byteCount, Access::Write);
    case Op::StoreLocal: return hasStoredLocal_ = true;
    case Op::Call: return hasStored_ = true, isHarmless(frame_.call());
    case Op::Jump:
    case Op::Branch:
    case Op::Switch: return hasBranched_ = true;
    case Op::Allocate:
    case Op::VaStart:
    case Op::VaArg: return false;
    default: return true;
    }
  }

  bool isTemporary(ir::Register address) const {
    const ObjectId object = frame_.registers[address].object;
    return isKnown_[address] && object.kind() == ObjectId::Local &&
           object.number() == frame_.serial &&
           frame_.function().locals[object.local()].name.empty();
  }

  /// Only what an address is made of, and what asks neither the solver nor the process.
  bool canEvaluate(const ir::Node& node) const {
    bool hasOperands = true;
    ir::forEachOperand(frame_.function(), node, [&](ir::Register each) {
      hasOperands &= isKnown_[each] && !frame_.registers[each].expr;
    });
    const auto isPlain = [&](uint64_t address) {
      Value value;
      return path_.load(address, sizeOf(node.type), value) == Memory::Load::Done && !value.expr &&
             !value.isUnset && (!value.object || node.type.kind == ir::Type::Pointer);
    };
    if (!hasOperands) return false;
    switch (node.op) {
    case Op::GlobalAddress: return path_.image().global(node.global).size() != 0;
    case Op::LoadLocal: return !hasStoredLocal_ && isPlain(frame_.localAddresses[node.local]);
    case Op::Load: {
      const Value pointer = withObject(path_, frame_.registers[node.a]);
      return !hasStored_ && !hasBranched_ && !isTemporary(node.a) &&
             isPlain(extentOf(path_, pointer.object).address + pointer.bits);
    }
    case Op::Convert: return node.from.kind == node.type.kind;
    case Op::Constant:
    case Op::LocalAddress:
    case Op::LiteralAddress:
    case Op::Index:
    case Op::Member:
    case Op::Narrow:
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::And: return true;
    default: return false;
    }
  }

  ExecutionContext& path_;
  Frame& frame_;
  std::vector<bool> isKnown_;
  bool hasStored_ = false;
  bool hasStoredLocal_ = false;
  bool hasBranched_ = false;
};

} // namespace

bool checkRestOfStatement(ExecutionContext& path) try {
  State copy = path.state;
  ExecutionContext rehearsed = path.with(copy);
  return Rehearsal(rehearsed).run();
} catch (const NeedsNativeRun&) {
  return false;
}

} // namespace breakpath::interp
