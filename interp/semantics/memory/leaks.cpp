#include "interp/semantics/memory/leaks.h"

#include "interp/semantics/context/checks.h"
#include "interp/semantics/context/witness.h"
#include "interp/semantics/memory/reachability.h"
#include "interp/semantics/values/objects.h"
#include "support/size.h"

#include <set>

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

Value pointerTo(const Heap& heap, uint64_t block) {
  return Value::startOf({ObjectId::Heap, block, heap.generation(block)});
}

std::vector<Value> rootsOf(ExecutionContext& path, const Heap& heap, Stack stack) {
  std::vector<Value> roots;
  for (ir::GlobalId global{}; global < path.program.globals.size(); ++global)
    if (path.state.memory.isWritable(path.image().global(global).begin.value, 1))
      roots.push_back(Value::startOf({ObjectId::Global, global}));
  for (const auto& [block, allocation] : path.state.objects->allocations)
    if (allocation.mayBeKept) roots.push_back(pointerTo(heap, block));
  for (const Cow<Frame>& frame : path.state.frames)
    for (ir::LocalId local{}; stack == Stack::Alive && local < frame->localAddresses.size();
         ++local)
      if (frame->isInScope(local))
        roots.push_back(Value::startOf({ObjectId::Local, frame->serial, local}));
  return roots;
}

void strikeReachable(ExecutionContext& path, const Heap& heap, std::vector<Value> roots,
                     std::set<uint64_t>& blocks) {
  const auto strike = [&](uint64_t address, uint64_t size) {
    if (path.trace) path.trace->addBytes(TraceEvent::Read, address, size);
    blocks.erase(heap.find(address));
    return !blocks.empty();
  };
  forEachReachable(path, std::move(roots), Reach::WholeObjects, strike, [](const Value&) {});
}

/// Without those that only another of them leads to.
std::vector<uint64_t> lostBlocks(ExecutionContext& path, const Heap& heap, Stack stack) {
  std::set<uint64_t> lost;
  for (const auto& [block, allocation] : path.state.objects->allocations)
    if (heap.isAllocated(block)) lost.insert(block);
  if (!lost.empty()) strikeReachable(path, heap, rootsOf(path, heap, stack), lost);
  // Newest first, as a list mostly grows at its head. An older root strikes a newer one later.
  std::set<uint64_t> direct;
  while (!lost.empty()) {
    const uint64_t block = *lost.rbegin();
    strikeReachable(path, heap, {pointerTo(heap, block)}, lost);
    lost.erase(block);
    if (!direct.empty()) strikeReachable(path, heap, {pointerTo(heap, block)}, direct);
    direct.insert(block);
  }
  return {direct.begin(), direct.end()};
}

void report(ExecutionContext& path, const Heap& heap, uint64_t block) {
  const Allocation allocation = path.state.objects->allocations.at(block);
  State state = path.state;
  if (!state.frames.empty()) state.frames.back().edit();
  ExecutionContext witness = path.with(state);
  path.report(state, BugKind::Leak, allocation.place, [&](Finding& finding) {
    chooseWitness(witness, std::nullopt);
    state.condition = path.state.condition;
    finding.object = describe(witness, pointerTo(heap, block).object);
    finding.message =
        fmt::format("a heap block of {} is never freed, and nothing points to it at the exit",
                    counted(finding.object->size, "byte"));
    finding.stack = *allocation.stack;
    return path.native().confirm(witness, BugKind::Leak, Touch{pointerTo(heap, block)});
  });
}

} // namespace

void noteAllocation(ExecutionContext& path, uint64_t block) {
  if (!path.options().checks.leak) return;
  if (const std::optional<ir::Place> place = path.place())
    path.state.objects.edit().allocations[block] = {
        *place, std::make_shared<std::vector<Finding::Call>>(callStack(path))};
}

void noteRelease(ExecutionContext& path, uint64_t block) {
  if (path.state.objects->allocations.contains(block))
    path.state.objects.edit().allocations.erase(block);
}

void noteMayKeep(ExecutionContext& path, const Value& pointer) {
  if (path.state.objects->allocations.empty()) return;
  const ObjectId object = withObject(path, pointer).object;
  if (object.kind() == ObjectId::Heap && path.state.objects->allocations.contains(object.number()))
    path.state.objects.edit().allocations[object.number()].mayBeKept = true;
}

void checkForLeaks(ExecutionContext& path, Stack stack) {
  if (path.state.objects->allocations.empty()) return;
  HeapMemory words{path};
  const Heap heap(words, runtime::programArena);
  std::set<std::pair<ir::FileId, uint32_t>> lines;
  for (const uint64_t block : lostBlocks(path, heap, stack))
    if (const ir::Place place = path.state.objects->allocations.at(block).place;
        lines.emplace(place.file, place.caret.line).second)
      report(path, heap, block);
  if (!lines.empty()) throw Ending{Ending::Bug};
}

} // namespace breakpath::interp
