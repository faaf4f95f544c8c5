#include "interp/semantics/control/range_proof.h"

#include "interp/semantics/control/interval.h"
#include "interp/semantics/control/library_call.h"
#include "interp/semantics/memory/region.h"

#include <set>

namespace breakpath::interp {
namespace {

using ir::Op;
using Number = Interval::Number;

struct Unproved {};

constexpr uint64_t mostSteps = 200'000;
constexpr unsigned deepestCall = 8;

/// What all the functions of one proof share.
struct Proof {
  ExecutionContext& path;
  /// The offsets that may be written, and those whose values were taken as they are now.
  std::map<ObjectId, Interval> written;
  std::vector<std::pair<ObjectId, Interval>> assumed;
  /// The ranges that were seen to hold no unset byte.
  std::set<std::pair<uint64_t, uint64_t>> seenSet;
  uint64_t steps = 0;

  bool isWritten(ObjectId object, const Interval& bytes) const {
    const auto found = written.find(object);
    return found != written.end() && found->second.least <= bytes.greatest &&
           bytes.least <= found->second.greatest;
  }

  Interval abstract(const Value& value, ir::Type type) const {
    if (value.isUnset) throw Unproved{};
    if (value.expr || value.indeterminate) return Interval::whole(type);
    if (type.kind != ir::Type::Pointer)
      return value.object ? Interval::whole(type) : Interval::of(value.bits).as(type);
    const Value pointer = withObject(path, value);
    const ObjectId::Kind kind = pointer.object.kind();
    if (kind == ObjectId::None || kind == ObjectId::Null || kind == ObjectId::Arguments) return {};
    const Extent extent = extentOf(path, pointer.object);
    if (!extent.isAlive || (extent.hasScopeEnded && value.object.lifetime() != 0)) return {};
    const Term size = path.term(extent.size, 64);
    Interval::Target target{pointer.object, 0, size.least()};
    if (pointer.subObject) {
      const SubObject& member = path.subObjects()[pointer.subObject];
      if (member.begin.expr || member.length || member.terminator) return {};
      target.begin = member.begin.bits;
      target.end = std::min<Number>(target.end, target.begin + member.size);
    }
    const auto offset = static_cast<int64_t>(pointer.bits);
    return {offset, offset, target};
  }

  /// Gives the bytes that it may touch.
  Interval access(const Interval& pointer, uint64_t size, Access kind) {
    if (!pointer.target || pointer.least < pointer.target->begin ||
        pointer.greatest + size > pointer.target->end)
      throw Unproved{};
    const Interval bytes{pointer.least, pointer.greatest + size - 1};
    if (const ObjectId object = pointer.target->object; object && kind == Access::Write) {
      Interval& known = written.try_emplace(object, bytes).first->second;
      known = known.joined(bytes);
    }
    return bytes;
  }

  Interval load(const Interval& pointer, ir::Type type, unsigned size) {
    const Interval bytes = access(pointer, size, Access::Read);
    const ObjectId object = pointer.target->object;
    if (!object) return Interval::whole(type);
    const uint64_t address = extentOf(path, object).address + bytes.least;
    if (seenSet.emplace(address, bytes.greatest).second &&
        !path.state.memory.unsetWithin(address, bytes.greatest - bytes.least + 1).empty())
      throw Unproved{};
    Value value;
    if (!pointer.isConstant() || isWritten(object, bytes) || size != sizeOf(type) ||
        path.load(address, size, value) != Memory::Load::Done)
      return Interval::whole(type);
    assumed.emplace_back(object, bytes);
    return abstract(value, type);
  }
};

class FunctionProof {
public:
  struct Values {
    std::vector<Interval> locals;
    std::vector<Interval> registers;
    /// By register, the local that it holds the value of.
    std::vector<ir::LocalId> origins;
  };

  /// `frame` is null for a callee.
  FunctionProof(Proof& proof, const ir::Function& function, const Frame* frame, unsigned depth)
      : proof_(proof), function_(function), frame_(frame), depth_(depth) {}

  /// Gives what it may return.
  Interval run(ir::NodeId start, NodeRange range, std::vector<Interval> locals) {
    range_ = range;
    reach(start, start,
          {std::move(locals), std::vector<Interval>(function_.registerCount),
           std::vector<ir::LocalId>(function_.registerCount, ir::none)});
    while (!waiting_.empty()) {
      ir::NodeId at = waiting_.extract(waiting_.begin()).value();
      Values values = entries_.at(at);
      while (step(at, values))
        if (++at; entries_.contains(at) || !range_.contains(at)) {
          reach(at - 1, at, std::move(values));
          break;
        }
    }
    return result_.value_or(Interval{});
  }

private:
  void reach(ir::NodeId from, ir::NodeId to, Values values) {
    if (!range_.contains(to)) return;
    const auto [entry, isNew] = entries_.try_emplace(to, values);
    Values& known = entry->second;
    bool grew = isNew;
    const auto join = [&](Interval& own, const Interval& other) {
      const Interval both = own.joined(other);
      grew |= std::exchange(own, both) != both;
    };
    if (!isNew && to <= from) widen(to, known, values);
    for (size_t local = 0; local < known.locals.size(); ++local)
      join(known.locals[local], values.locals[local]);
    // Registers do not outlive their statement.
    for (size_t each = 0; each < known.registers.size() && function_.nodes[to].op != Op::Statement;
         ++each) {
      join(known.registers[each], values.registers[each]);
      if (known.origins[each] != values.origins[each])
        grew |= std::exchange(known.origins[each], ir::none) != ir::none;
    }
    if (grew) waiting_.insert(to);
  }

  /// A bound that the loop itself moves goes as far as the type allows.
  void widen(ir::NodeId head, const Values& known, Values& values) const {
    const NodeRange loop = loopAt(function_, head);
    for (ir::NodeId at = loop.begin; at < loop.end; ++at) {
      const ir::Node& node = function_.nodes[at];
      if (node.op != Op::StoreLocal) continue;
      constexpr Number farOffset = Interval::far / 2048;
      Interval& value = values.locals[node.local];
      const Interval all =
          value.target ? Interval{-farOffset, farOffset} : Interval::whole(node.type);
      if (value.least < known.locals[node.local].least)
        value.least = std::min(value.least, all.least);
      if (value.greatest > known.locals[node.local].greatest)
        value.greatest = std::max(value.greatest, all.greatest);
    }
  }

  void branch(ir::NodeId at, const Values& values) {
    const ir::Node& node = function_.nodes[at];
    const ir::Node& test = function_.nodes[at - 1];
    const bool isComparison = test.result == node.a && ir::isComparison(test.op);
    for (const bool holds : {true, false}) {
      if (values.registers[node.a] == Interval::of(!holds)) continue;
      Values side = values;
      if (isComparison) {
        Interval left = values.registers[test.a].as(test.type);
        Interval right = values.registers[test.b].as(test.type);
        if (areComparable(test, left, right)) {
          assume(test.op, holds, left, right);
          for (const auto& [operand, narrowed] : {std::pair{test.a, left}, {test.b, right}})
            if (side.origins[operand] != ir::none &&
                values.registers[operand].as(test.type) == values.registers[operand])
              side.locals[side.origins[operand]] = narrowed;
        }
      }
      reach(at, holds ? node.target : node.otherwise, std::move(side));
    }
  }

  Interval call(const ir::Node& node, const Values& values) {
    const ir::Call& call = function_.calls[node.call];
    if (call.callee == ir::none || depth_ == deepestCall) throw Unproved{};
    const Routine& callee = proof_.path.image().routine(call.callee);
    const ir::Function& source = *callee.source;
    if (callee.returnsInput || (source.hasSource() && source.isVariadic)) throw Unproved{};
    if (call.resultAddress != ir::none)
      proof_.access(values.registers[call.resultAddress], call.result.aggregateSize, Access::Write);
    const auto* effect =
        callee.library && callee.library->effect ? &*callee.library->effect : nullptr;
    if (!source.hasSource() &&
        (!effect || effect->allocates || effect->alwaysStops || effect->readsInput))
      throw Unproved{};
    if (source.hasSource() && call.arguments.size() != source.parameters.size()) throw Unproved{};

    std::vector<Interval> locals(source.locals.size());
    for (size_t position = 0; position < call.arguments.size(); ++position) {
      const ir::Passing& passing = call.arguments[position].passing;
      const Interval& value = values.registers[call.arguments[position].value];
      if (passing.aggregateSize)
        proof_.access(value, passing.aggregateSize, Access::Read);
      else if (source.hasSource())
        locals[source.parameters[position].local] =
            value.as(source.parameters[position].passing.type);
      else if (passing.type.kind == ir::Type::Pointer &&
               !(position == 0 && value.target &&
                 value.target->object.kind() == ObjectId::Literal && value.greatest == 0))
        throw Unproved{};
    }
    if (!source.hasSource()) return Interval::whole(node.type);
    const Interval result = FunctionProof(proof_, source, nullptr, depth_ + 1)
                                .run({}, NodeRange::allOf(source), std::move(locals));
    // It may point to a local of the callee.
    return result.target && !result.target->object ? Interval{} : result.as(node.type);
  }

  Interval localAddress(ir::LocalId local) const {
    return {0, 0,
            Interval::Target{frame_ ? frame_->objectOf(local) : ObjectId(), 0,
                             function_.locals[local].size}};
  }

  Interval evaluate(const ir::Node& node, const Values& values) {
    const Interval a = node.a == ir::none ? Interval{} : values.registers[node.a];
    const Interval b = node.b == ir::none ? a : values.registers[node.b];
    const auto moved = [&](const Interval& by) {
      const Interval sum = compute(Op::Add, a, by);
      return a.target && sum.least > -Interval::far && sum.greatest < Interval::far
                 ? Interval{sum.least, sum.greatest, a.target}
                 : Interval{};
    };
    switch (node.op) {
    case Op::Constant:
      return node.type.kind == ir::Type::Integer ? Interval::of(node.constant).as(node.type)
                                                 : Interval{};
    case Op::Copy: return a;
    case Op::LocalAddress: return localAddress(node.local);
    case Op::GlobalAddress:
      if (proof_.path.image().global(node.global).size() == 0) return {};
      return proof_.abstract(Value::startOf({ObjectId::Global, node.global}), pointerType);
    case Op::LiteralAddress:
      return proof_.abstract(Value::startOf({ObjectId::Literal, node.literal}), pointerType);
    case Op::FunctionAddress: return {};
    case Op::Index:
      return moved(
          compute(Op::Multiply, b.as({ir::Type::Integer, 64, true}), Interval::of(node.scale)));
    case Op::Member: return moved(Interval::of(node.offset));
    case Op::Narrow: return narrow(node, a, b);
    case Op::PointerDifference:
      return areComparable({.type = pointerType}, a, b)
                 ? compute(Op::Divide, compute(Op::Subtract, a, b), Interval::of(node.scale))
                       .as(node.type)
                 : Interval::whole(node.type);
    case Op::LoadLocal: return values.locals[node.local].as(node.type);
    case Op::Load: return proof_.load(a, node.type, sizeOf(node.type));
    case Op::LoadBits:
      proof_.access(a, node.bytesOfField(), Access::Read);
      return Interval::whole(
          {ir::Type::Integer, static_cast<uint8_t>(node.bitCount), node.type.isSigned});
    case Op::Convert:
      if (node.from.kind != node.type.kind || node.from.bits > 64)
        return Interval::whole(node.type);
      return a.as(node.from).as(node.type);
    case Op::Call: return call(node, values);
    case Op::Equal:
    case Op::NotEqual:
    case Op::Less:
    case Op::LessEqual: {
      const auto may = [&](bool holds) {
        Interval left = a.as(node.type);
        Interval right = b.as(node.type);
        return !areComparable(node, left, right) || assume(node.op, holds, left, right);
      };
      return {may(false) ? 0 : 1, may(true) ? 1 : 0};
    }
    default:
      if (node.op < Op::Add || node.op > Op::Complement) throw Unproved{};
      if (node.type.kind != ir::Type::Integer || node.type.bits > 64) return {};
      return compute(node.op, a.as(node.type), b.as(node.type)).as(node.type);
    }
  }

  /// Where the member starts may vary, and then only offsets within it are followed.
  Interval narrow(const ir::Node& node, const Interval& pointer, const Interval& bytes) {
    const Number size = node.byteCount != 0 ? node.byteCount : bytes.least;
    if (size <= 0 || (node.byteCount == 0 && !bytes.isConstant())) return {};
    if (!pointer.isConstant()) {
      proof_.access(pointer, size, Access::Write);
      return {0, 0, Interval::Target{{}, 0, size}};
    }
    if (!pointer.target) return {};
    return {pointer.least, pointer.least,
            Interval::Target{pointer.target->object, std::max(pointer.least, pointer.target->begin),
                             std::min(pointer.least + size, pointer.target->end)}};
  }

  /// False if the next node does not follow.
  bool step(ir::NodeId at, Values& values) {
    if (++proof_.steps > mostSteps) throw Unproved{};
    const ir::Node& node = function_.nodes[at];
    const auto operand = [&](ir::Register which) -> const Interval& {
      return values.registers[which];
    };
    switch (node.op) {
    case Op::Statement: break;
    case Op::StoreLocal:
      values.locals[node.local] = operand(node.a).as(node.type);
      std::ranges::replace(values.origins, node.local, ir::LocalId(ir::none));
      break;
    case Op::Store: proof_.access(operand(node.a), sizeOf(node.type), Access::Write); break;
    case Op::StoreBits: proof_.access(operand(node.a), node.bytesOfField(), Access::Write); break;
    case Op::CopyBytes:
      proof_.access(operand(node.b), node.byteCount, Access::Read);
      [[fallthrough]];
    case Op::ZeroBytes: proof_.access(operand(node.a), node.byteCount, Access::Write); break;
    case Op::Jump: return reach(at, node.target, values), false;
    case Op::Branch: return branch(at, values), false;
    case Op::Switch:
      for (const ir::Switch::Case& label : function_.switches[node.table].cases)
        reach(at, label.target, values);
      return reach(at, function_.switches[node.table].otherwise, values), false;
    case Op::Return:
      if (const uint64_t size = function_.result.aggregateSize; size && node.a != ir::none)
        proof_.access(operand(node.a), size, Access::Read);
      if (node.a != ir::none)
        result_ = result_ ? result_->joined(operand(node.a)) : operand(node.a);
      return false;
    case Op::Native:
      if (!node.isContained) throw Unproved{};
      ir::forEachOperand(function_, node, [&](ir::Register each) {
        if (const auto& target = operand(each).target)
          proof_.access({target->begin, target->begin, target}, target->end - target->begin,
                        Access::Write);
      });
      if (node.result != ir::none)
        values.registers[node.result] = {}, values.origins[node.result] = ir::none;
      break;
    default: {
      const Interval result = evaluate(node, values);
      if (node.result == ir::none) break;
      const bool keepsValue =
          node.op == Op::Convert && node.from.kind == node.type.kind && result == operand(node.a);
      const bool isLocal = node.op == Op::LoadLocal;
      if (isLocal) values.locals[node.local] = result;
      values.origins[node.result] = isLocal      ? node.local
                                    : keepsValue ? values.origins[node.a]
                                                 : ir::LocalId(ir::none);
      values.registers[node.result] = result;
    }
    }
    return true;
  }

  Proof& proof_;
  const ir::Function& function_;
  const Frame* frame_;
  unsigned depth_;
  NodeRange range_;
  std::map<ir::NodeId, Values> entries_;
  std::set<ir::NodeId> waiting_;
  std::optional<Interval> result_;
};

std::vector<Interval> localsOf(const Proof& proof, const Frame& frame, NodeRange range) {
  std::vector<Interval> locals(frame.localAddresses.size());
  for (ir::NodeId at = range.begin; at < range.end; ++at) {
    const ir::Node& node = frame.function().nodes[at];
    if (node.op != Op::LoadLocal) continue;
    Value value;
    const bool isKnown = frame.isInScope(node.local) &&
                         proof.path.load(frame.localAddresses[node.local], sizeOf(node.type),
                                         value) == Memory::Load::Done &&
                         !value.isUnset;
    locals[node.local] = isKnown ? proof.abstract(value, node.type) : Interval::whole(node.type);
  }
  return locals;
}

} // namespace

NodeRange loopAt(const ir::Function& function, ir::NodeId head) {
  NodeRange loop{head, head};
  for (ir::NodeId at = head; at < function.nodes.size(); ++at)
    if (function.nodes[at].mayJumpTo(head)) loop.end = at + 1;
  return loop;
}

bool provesAccesses(ExecutionContext& path, NodeRange range) try {
  const Checks& checks = path.options().checks;
  if (checks.concernNodes()) return false;
  const Frame& frame = path.frame();
  Proof proof{path};
  // What was taken as constant may turn out to be written, and then the proof starts again.
  do {
    proof.assumed.clear();
    FunctionProof(proof, frame.function(), &frame, 0)
        .run(frame.pc, range, localsOf(proof, frame, range));
  } while (std::ranges::any_of(
      proof.assumed, [&](const auto& each) { return proof.isWritten(each.first, each.second); }));
  return true;
} catch (const Unproved&) {
  return false;
}

} // namespace breakpath::interp
