#include "interp/native/deep_stack.h"

#include "interp/native/exposure.h"
#include "interp/native/native_end.h"
#include "interp/native/synchronize.h"
#include "interp/semantics/control/control.h"
#include "interp/semantics/control/frames.h"
#include "interp/semantics/values/objects.h"

#include <algorithm>

namespace breakpath::interp {
namespace {

size_t outermostOfRecursion(const State& state, const Plan& plan) {
  size_t outermost = state.frames.size() - 1;
  for (size_t at = outermost; at > 0; --at) {
    const Frame& caller = *state.frames[at - 1];
    if (caller.awaits == Frame::Awaits::CallResult || caller.statementIsUnwatched ||
        !caller.routine->isResumable || std::ranges::count(plan.functions, caller.routine->id) == 0)
      break;
    outermost = at - 1;
  }
  return outermost;
}

bool belongsToFrameAfter(const State& state, ObjectId object, uint64_t serial) {
  if (object.kind() == ObjectId::Local) return object.number() > serial;
  const Block* block =
      object.kind() == ObjectId::Block ? findBlock(state, object.number()) : nullptr;
  return block && block->frame > serial;
}

} // namespace

void endIfStackOverflows(NativeContext& path) {
  const ExecutionPoint& point = innermostPoint(path);
  if (point.statement == ir::none || isExpensiveToReach(path, point.statement)) return;
  const debugger::Stop stop = reachPoint(path, point, Start::Nearest);
  path.replayer.depart();
  if (isStackOverflow(path, stop)) endWithProcess(path, stop);
}

bool runRecursionNatively(NativeContext& path, const Plan& plan, const std::vector<bool>& active) {
  State& state = path.state;
  const size_t outermost = outermostOfRecursion(state, plan);
  if (outermost + 1 == state.frames.size()) return false;
  for (size_t at = outermost; at + 1 < state.frames.size(); ++at) {
    const Frame& frame = *state.frames[at];
    if (frame.awaits == Frame::Awaits::Nothing &&
        (active[frame.statement] ||
         std::ranges::any_of(pendingValues(path, frame), &Value::isSymbolic)))
      return false;
  }

  const Frame& kept = *state.frames[outermost];
  const debugger::AddressRange inner{state.frames.back()->native->sp, kept.native->sp};
  std::vector<Shadow> pointersToInner;
  for (const Shadow& shadow : state.memory.shadows()) {
    const bool isLost = inner.contains({shadow.address}) || shadow.address >= kept.provisionalBase;
    const bool pointsToInner = belongsToFrameAfter(state, shadow.value.object, kept.serial);
    if (shadow.value.isSymbolic() && (isLost || pointsToInner)) return false;
    if (pointsToInner && !isLost && !isReal(shadow.address)) return false;
    if (pointsToInner) pointersToInner.push_back(shadow);
  }

  path.note({TraceEvent::Unexplainable});
  // They become plain addresses, which find their objects again if the frames are taken back.
  for (const Shadow& shadow : pointersToInner) state.memory.forget(shadow.address, shadow.size);
  while (state.frames.size() > outermost + 1) popFrame(path);
  Frame& waiting = path.frame();
  waiting.awaits = Frame::Awaits::Exit;
  waiting.delegated = NodeRange::allOf(waiting.function());
  waiting.ranNatively = true;
  return true;
}

} // namespace breakpath::interp
