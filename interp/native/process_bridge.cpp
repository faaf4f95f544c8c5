#include "interp/native/process_bridge.h"

#include "interp/native/confirm.h"
#include "interp/native/hot_code.h"
#include "interp/native/native_call.h"
#include "interp/native/native_reads.h"
#include "interp/native/native_run.h"
#include "interp/native/synchronize.h"
#include "interp/semantics/control/control.h"

namespace breakpath::interp {

void ProcessBridge::run(ExecutionContext& context) { pass(runNatively, context); }

void ProcessBridge::call(ExecutionContext& context, const Routine* callee) {
  pass(callNatively, context, callee);
}

void ProcessBridge::returnFromFunction(ExecutionContext& context, const Value& result) {
  pass(returnToNativeCode, context, result);
}

void ProcessBridge::finishStatement(ExecutionContext& context, const NeedsNativeRun& need) {
  pass(runStatementNatively, context, need);
}

bool ProcessBridge::takeHotRange(ExecutionContext& context) {
  return pass(runHotRangeNatively, context);
}

void ProcessBridge::loopTurned(ExecutionContext& context, Frame::Loop& loop) {
  pass(requestNativeRunIfHot, context, loop);
}

bool ProcessBridge::isHotRecursion(ExecutionContext& context, const Routine& callee) {
  return pass(recursionIsHot, context, callee);
}

void ProcessBridge::synchronize(ExecutionContext& context) {
  pass(synchronizeAtStatement, context);
}

void ProcessBridge::inspect(ExecutionContext& context, ObjectId object) {
  pass(inspectProcess, context, object);
}

bool ProcessBridge::confirm(ExecutionContext& witness, BugKind kind,
                            const std::optional<Touch>& touch) {
  return pass(interp::confirm, witness, kind, touch);
}

void ProcessBridge::noteForeignWrite(ExecutionContext& context) {
  pass(interp::noteForeignWrite, context);
}

bool ProcessBridge::bringProcess(ExecutionContext& context, bool isWorthManyStops) {
  const ExecutionPoint point = pass(innermostPoint, context);
  if (!isWorthManyStops && point.statement != ir::none &&
      isExpensiveToReach(context, point.statement))
    return false;
  const debugger::Stop stop = pass(reachPoint, context, point, Start::Nearest);
  replayer_.depart();
  return stop.reason == debugger::Stop::Arrived;
}

} // namespace breakpath::interp
