#include "interp/semantics/leaks.h"

#include "interp/machine/confirm.h"
#include "interp/machine/exposure.h"
#include "interp/semantics/checks.h"
#include "interp/semantics/objects.h"
#include "interp/semantics/witness.h"
#include "support/size.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

Value pointerTo(const Heap& heap, uint64_t block) {
  return Value::startOf({ObjectId::Heap, block, heap.generation(block)});
}

std::vector<Value> rootsOf(Path& path, const Heap& heap, Stack stack) {
  std::vector<Value> roots;
  for (ir::GlobalId global = 0; global < path.engine.program.globals.size(); ++global)
    if (path.state.memory.isWritable(path.engine.global(global).begin.value, 1))
      roots.push_back(Value::startOf({ObjectId::Global, global}));
  for (const auto& [block, allocation] : path.state.rarities->allocations)
    if (allocation.mayBeKept) roots.push_back(pointerTo(heap, block));
  for (const Cow<Frame>& frame : path.state.frames)
    for (ir::LocalId local = 0; stack == Stack::Alive && local < frame->localAddresses.size();
         ++local)
      if (frame->isInScope(local))
        roots.push_back(Value::startOf({ObjectId::Local, frame->serial, local}));
  return roots;
}

void strikeReachable(Path& path, const Heap& heap, std::vector<Value> roots,
                     std::set<uint64_t>& blocks) {
  const auto strike = [&](uint64_t address, uint64_t size) {
    if (path.trace) path.trace->addBytes(TraceEvent::Read, address, size);
    blocks.erase(heap.find(address));
    return !blocks.empty();
  };
  forEachReachable(path, std::move(roots), Reach::WholeObjects, strike, [](const Value&) {});
}

/// Without those that only another of them leads to.
std::vector<uint64_t> lostBlocks(Path& path, const Heap& heap, Stack stack) {
  std::set<uint64_t> lost;
  for (const auto& [block, allocation] : path.state.rarities->allocations)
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

void report(Path& path, const Heap& heap, uint64_t block) {
  const Allocation allocation = path.state.rarities->allocations.at(block);
  State state = path.state;
  if (!state.frames.empty()) state.frames.back().edit();
  Path witness(path.engine, state);
  std::optional<Finding> finding;
  if (path.engine.listener.isNew(BugKind::Leak, allocation.place)) {
    chooseWitness(witness, std::nullopt);
    state.condition = path.state.condition;
    const Finding::Object object = describe(witness, pointerTo(heap, block).object);
    if (confirmStillAllocated(witness, block))
      finding = {
          BugKind::Leak,
          cweOf(BugKind::Leak),
          allocation.place,
          fmt::format("a heap block of {} is never freed, and nothing points to it at the exit",
                      counted(object.size, "byte")),
          object,
          *allocation.stack,
          path.engine.inputs.valuesOf(state.model, state.input)};
    else
      path.leaveGap(Gap::UnconfirmedFinding, "a possible leak did not happen in the real process");
  }
  path.engine.listener.endedAtBug(state, BugKind::Leak, allocation.place, std::move(finding));
}

} // namespace

void noteAllocation(Path& path, uint64_t block) {
  if (!path.engine.options.checks.leak) return;
  if (const std::optional<ir::Place> place = path.place())
    path.state.rarities.edit().allocations[block] = {
        *place, std::make_shared<std::vector<Finding::Call>>(callStack(path))};
}

void noteRelease(Path& path, uint64_t block) {
  if (path.state.rarities->allocations.contains(block))
    path.state.rarities.edit().allocations.erase(block);
}

void noteMayKeep(Path& path, const Value& pointer) {
  if (path.state.rarities->allocations.empty()) return;
  const ObjectId object = withObject(path, pointer).object;
  if (object.kind() == ObjectId::Heap && path.state.rarities->allocations.contains(object.number()))
    path.state.rarities.edit().allocations[object.number()].mayBeKept = true;
}

void checkForLeaks(Path& path, Stack stack) {
  if (path.state.rarities->allocations.empty()) return;
  HeapMemory words{path};
  const Heap heap(words, runtime::programArena);
  std::set<std::pair<ir::FileId, uint32_t>> lines;
  for (const uint64_t block : lostBlocks(path, heap, stack))
    if (const ir::Place place = path.state.rarities->allocations.at(block).place;
        lines.emplace(place.file, place.caret.line).second)
      report(path, heap, block);
  if (!lines.empty()) throw Ending{Ending::Bug};
}

} // namespace breakpath::interp
