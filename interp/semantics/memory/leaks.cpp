#include "interp/semantics/memory/leaks.h"

#include "interp/semantics/context/checks.h"
#include "interp/semantics/context/witness.h"
#include "interp/semantics/memory/reachability.h"
#include "interp/semantics/values/objects.h"
#include "support/size.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

Value pointerTo(const Heap& heap, uint64_t block) {
  return Value::startOf({ObjectId::Heap, block, heap.generation(block)});
}

std::vector<Value> rootsOf(ExecutionContext& context, const Heap& heap, Stack stack) {
  std::vector<Value> roots;
  for (ir::GlobalId global{}; global < context.program.globals.size(); ++global)
    if (context.state.memory.isWritable(context.image().global(global).begin.value, 1))
      roots.push_back(Value::startOf({ObjectId::Global, global}));
  for (const auto& [block, allocation] : context.state.objects->allocations)
    if (allocation.mayBeKept) roots.push_back(pointerTo(heap, block));
  for (const Cow<Frame>& frame : context.state.frames)
    for (ir::LocalId local{}; stack == Stack::Alive && local < frame->localAddresses.size();
         ++local)
      if (frame->isInScope(local))
        roots.push_back(Value::startOf({ObjectId::Local, frame->serial, local}));
  return roots;
}

void strikeReachable(ExecutionContext& context, const Heap& heap, std::vector<Value> roots,
                     std::set<uint64_t>& blocks) {
  const auto strike = [&](uint64_t address, uint64_t size) {
    if (context.trace) context.trace->addBytes(TraceEvent::Read, address, size);
    blocks.erase(heap.find(address));
    return !blocks.empty();
  };
  forEachReachable(context, std::move(roots), Reach::WholeObjects, strike, [](const Value&) {});
}

/// Without those that only another of them leads to.
std::vector<uint64_t> lostBlocks(ExecutionContext& context, const Heap& heap, Stack stack) {
  std::set<uint64_t> lost;
  for (const auto& [block, allocation] : context.state.objects->allocations)
    if (heap.isAllocated(block)) lost.insert(block);
  if (!lost.empty()) strikeReachable(context, heap, rootsOf(context, heap, stack), lost);
  // Newest first, as a list mostly grows at its head. An older root strikes a newer one later.
  std::set<uint64_t> direct;
  while (!lost.empty()) {
    const uint64_t block = *lost.rbegin();
    strikeReachable(context, heap, {pointerTo(heap, block)}, lost);
    lost.erase(block);
    if (!direct.empty()) strikeReachable(context, heap, {pointerTo(heap, block)}, direct);
    direct.insert(block);
  }
  return {direct.begin(), direct.end()};
}

void report(ExecutionContext& context, const Heap& heap, uint64_t block) {
  const Allocation allocation = context.state.objects->allocations.at(block);
  State state = context.state;
  if (!state.frames.empty()) state.frames.back().edit();
  ExecutionContext witness = context.with(state);
  context.report(state, BugKind::Leak, allocation.place, [&](Finding& finding) {
    chooseWitness(witness, std::nullopt);
    state.condition = context.state.condition;
    finding.object = describe(witness, pointerTo(heap, block).object);
    finding.message =
        fmt::format("a heap block of {} is never freed, and nothing points to it at the exit",
                    counted(finding.object->size, "byte"));
    finding.stack = *allocation.stack;
    return context.native().confirm(witness, BugKind::Leak, Touch{pointerTo(heap, block)});
  });
}

} // namespace

void noteAllocation(ExecutionContext& context, uint64_t block) {
  if (!context.options().checks.leak) return;
  if (const std::optional<ir::Place> place = context.place())
    context.state.objects.edit().allocations[block] = {
        *place, std::make_shared<std::vector<Finding::Call>>(callStack(context))};
}

void noteRelease(ExecutionContext& context, uint64_t block) {
  if (context.state.objects->allocations.contains(block))
    context.state.objects.edit().allocations.erase(block);
}

void noteMayKeep(ExecutionContext& context, const Value& pointer) {
  if (context.state.objects->allocations.empty()) return;
  const ObjectId object = withObject(context, pointer).object;
  if (object.kind() == ObjectId::Heap &&
      context.state.objects->allocations.contains(object.number()))
    context.state.objects.edit().allocations[object.number()].mayBeKept = true;
}

void checkForLeaks(ExecutionContext& context, Stack stack) {
  if (context.state.objects->allocations.empty()) return;
  HeapMemory words{context};
  const Heap heap(words, runtime::programArena);
  std::set<std::pair<ir::FileId, uint32_t>> lines;
  for (const uint64_t block : lostBlocks(context, heap, stack))
    if (const ir::Place place = context.state.objects->allocations.at(block).place;
        lines.emplace(place.file, place.caret.line).second)
      report(context, heap, block);
  if (!lines.empty()) throw Ending{Ending::Bug};
}

} // namespace breakpath::interp
