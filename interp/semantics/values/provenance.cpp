#include "interp/semantics/values/provenance.h"

#include "interp/semantics/values/objects.h"

#include <algorithm>
#include <set>

namespace breakpath::interp {
namespace {

/// Past this many, addresses are taken as they come.
constexpr size_t mostExposed = 64;

bool isExposed(const State& state, ObjectId object) {
  return std::ranges::count(state.objects->exposed, object) > 0;
}

/// An object that an address may lead into.
struct Candidate {
  Value pointer;
  uint64_t capacity = 0;
};

/// In the order in which they stand in the expression.
std::vector<uint64_t> mappedConstantsIn(const Memory& memory, Expr root) {
  constexpr size_t mostNodes = 4096;
  std::vector<uint64_t> constants;
  std::set<uint32_t> seen;
  for (std::vector<Expr> left{root}; !left.empty() && seen.size() < mostNodes;) {
    const Expr next = left.back();
    left.pop_back();
    if (next.width() != 64 || !seen.insert(next.id()).second) continue;
    if (next.isConstant() && memory.isMapped(next.value(), 1)) constants.push_back(next.value());
    left.insert(left.end(), next.operands().begin(), next.operands().end());
  }
  return constants;
}

std::optional<Candidate> candidateThrough(ExecutionContext& path, Term address, uint64_t example) {
  const Value found = withObject(path, {example});
  if (!found.object) return std::nullopt;
  return Candidate{found.at((address - (example - found.bits)).expr()),
                   extentOf(path, found.object).capacity};
}

Term isWithin(ExecutionContext& path, const Candidate& candidate, uint64_t margin) {
  return path.term(candidate.pointer, 64) + margin < candidate.capacity + 2 * margin;
}

/// Whether debug info locates all that the program can point to in this frame.
bool isFullyLocated(const Frame& frame) {
  const ir::Function& function = frame.function();
  for (ir::LocalId local{}; local < function.locals.size(); ++local)
    if (function.locals[local].addressTaken && !frame.routine->code->locals[local]) return false;
  return !function.isVariadic &&
         std::ranges::count(function.nodes, ir::Op::Allocate, &ir::Node::op) == 0;
}

} // namespace

Value attributeAddress(ExecutionContext& path, const Value& pointer) {
  constexpr uint64_t near = 4096;
  const Term address = path.term(pointer.expr);
  // The addresses that it was computed from are constants of its formula.
  std::vector<Candidate> candidates;
  bool hasOtherSource = false;
  for (const uint64_t constant : mappedConstantsIn(path.state.memory, pointer.expr)) {
    const std::optional<Candidate> candidate = candidateThrough(path, address, constant);
    hasOtherSource |= !candidate;
    const auto isSame = [&](const Candidate& known) {
      return known.pointer.object == candidate->pointer.object;
    };
    if (candidate && std::ranges::none_of(candidates, isSame) &&
        path.isPossible(isWithin(path, *candidate, 0)))
      candidates.push_back(*candidate);
  }
  if (candidates.size() == 1 && !hasOtherSource) return candidates[0].pointer;
  for (const Candidate& candidate : candidates)
    if (path.branch(isWithin(path, candidate, 0))) return candidate.pointer;

  // It is in the object that it is in now if it cannot go far; otherwise it is on its own.
  if (const auto now = candidateThrough(path, address, path.evaluate(pointer));
      now && !path.isPossible(!isWithin(path, *now, near)))
    return now->pointer;
  for (const Candidate& candidate : candidates)
    if (!hasOtherSource && path.branch(isWithin(path, candidate, near))) return candidate.pointer;
  return pointer;
}

Value attributeStrayAddress(ExecutionContext& path, const Value& address) {
  const Value found = withObject(path, address, true);
  if (found.object.kind() != ObjectId::Local) return address;
  const Frame& frame = *path.findFrame(found.object.number());
  const bool isAmongLocals = frame.native && address.bits < frame.native->framePointer.value;
  return isAmongLocals && isFullyLocated(frame) ? found : address;
}

Value expose(ExecutionContext& path, const Value& pointer) {
  const ObjectId object = withObject(path, pointer).object;
  const bool matters =
      object.kind() == ObjectId::Local || object.kind() == ObjectId::Global || object.isHeap();
  if (matters && !path.frame().function().isLibrary && !isExposed(path.state, object) &&
      path.state.objects->exposed.size() < mostExposed) {
    std::vector<ObjectId>& exposed = path.state.objects.edit().exposed;
    std::erase_if(exposed, [&](ObjectId each) { return !extentOf(path, each).isUsable(); });
    exposed.push_back(object);
  }
  return addressOf(path, pointer);
}

Value attributeNumber(ExecutionContext& path, const Value& address) {
  constexpr uint64_t near = 64;
  const std::vector<ObjectId>& exposed = path.state.objects->exposed;
  if (address.expr || exposed.empty() || exposed.size() == mostExposed ||
      path.frame().function().isLibrary)
    return address;
  const ObjectId found = objectAt(path, address.bits);
  if (found.isHeap() || found.kind() == ObjectId::Block || isExposed(path.state, found))
    return address;
  Value nearest = address;
  uint64_t least = near;
  for (const ObjectId object : exposed) {
    const Extent extent = extentOf(path, object);
    const uint64_t offset = address.bits - extent.address;
    const uint64_t distance = std::min(-offset, offset - extent.capacity);
    if (object.isHeap() || !extent.isUsable() || distance >= least) continue;
    least = distance;
    nearest = {offset, {}, object};
  }
  return nearest;
}

Value followReallocation(ExecutionContext& path, const Value& pointer) {
  const Extent old = extentOf(path, pointer.object);
  const uint64_t offset = path.evaluate(pointer);
  if (offset + Heap::gap <= old.capacity + 2 * Heap::gap - 1) return pointer;
  const Value moved = withObject(path, {old.address + offset});
  const Extent fresh = extentOf(path, moved.object);
  if (!moved.object.isHeap() || !fresh.isAlive) return pointer;
  if (old.isAlive &&
      !(isExposed(path.state, pointer.object) && isExposed(path.state, moved.object)))
    return pointer;
  const Term movedOffset = path.term(pointer, 64) + (old.address - fresh.address);
  return path.isPossible(movedOffset > fresh.capacity + Heap::gap) ? pointer
                                                                   : moved.at(movedOffset.expr());
}

} // namespace breakpath::interp
