#include "interp/semantics/provenance.h"

#include "interp/semantics/objects.h"

#include <algorithm>
#include <set>

namespace breakpath::interp {
namespace {

/// An object that an address may lead into.
struct Lead {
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

std::optional<Lead> leadThrough(Path& path, Term address, uint64_t example) {
  const Value found = withObject(path, {example});
  if (!found.object) return std::nullopt;
  return Lead{found.at((address - (example - found.bits)).expr()),
              extentOf(path, found.object).capacity};
}

Term isWithin(Path& path, const Lead& lead, uint64_t margin) {
  return path.term(lead.pointer, 64) + margin < lead.capacity + 2 * margin;
}

/// Whether debug info locates all that the program can point to in this frame.
bool isFullyLocated(const Frame& frame) {
  const ir::Function& function = frame.function();
  for (ir::LocalId local = 0; local < function.locals.size(); ++local)
    if (function.locals[local].addressTaken && !frame.routine->code->locals[local]) return false;
  return !function.isVariadic &&
         std::ranges::count(function.nodes, ir::Op::Allocate, &ir::Node::op) == 0;
}

} // namespace

Value attributeAddress(Path& path, const Value& pointer) {
  constexpr uint64_t near = 4096;
  const Term address = path.term(pointer.expr);
  // The addresses that it was computed from are constants of its formula.
  std::vector<Lead> leads;
  bool hasOtherSource = false;
  for (const uint64_t constant : mappedConstantsIn(path.state.memory, pointer.expr)) {
    const std::optional<Lead> lead = leadThrough(path, address, constant);
    hasOtherSource |= !lead;
    const auto isSame = [&](const Lead& known) {
      return known.pointer.object == lead->pointer.object;
    };
    if (lead && std::ranges::none_of(leads, isSame) && path.isPossible(isWithin(path, *lead, 0)))
      leads.push_back(*lead);
  }
  if (leads.size() == 1 && !hasOtherSource) return leads[0].pointer;
  for (const Lead& lead : leads)
    if (path.decide(isWithin(path, lead, 0))) return lead.pointer;

  // It is in the object that it is in now if it cannot go far; otherwise it is on its own.
  if (const auto now = leadThrough(path, address, path.evaluate(pointer));
      now && !path.isPossible(!isWithin(path, *now, near)))
    return now->pointer;
  for (const Lead& lead : leads)
    if (!hasOtherSource && path.decide(isWithin(path, lead, near))) return lead.pointer;
  return pointer;
}

Value attributeStrayAddress(Path& path, const Value& address) {
  const Value found = withObject(path, address, true);
  if (found.object.kind() != ObjectId::Local) return address;
  const Frame& frame = *path.findFrame(found.object.number());
  const bool isAmongLocals = frame.native && address.bits < frame.native->framePointer.value;
  return isAmongLocals && isFullyLocated(frame) ? found : address;
}

Value followReallocation(Path& path, const Value& pointer) {
  const Extent old = extentOf(path, pointer.object);
  const uint64_t offset = path.evaluate(pointer);
  if (offset + Heap::gap <= old.capacity + 2 * Heap::gap - 1) return pointer;
  const Value moved = withObject(path, {old.address + offset});
  const Extent fresh = extentOf(path, moved.object);
  if (!moved.object.isHeap() || !fresh.isAlive) return pointer;
  const Term movedOffset = path.term(pointer, 64) + (old.address - fresh.address);
  return path.isPossible(movedOffset > fresh.capacity + Heap::gap) ? pointer
                                                                   : moved.at(movedOffset.expr());
}

} // namespace breakpath::interp
