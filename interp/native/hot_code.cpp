// When the interpreter leaves code with source to the process.
//
// A stop costs as much as some ten thousand nodes, so short work is interpreted whether or not
// input reaches it, which also checks its accesses. A loop or a recursion that goes on for longer
// than its budget without touching input is run natively if its accesses can be proved. If not, it
// is tried again after twice as long, until the access budget is spent.
#include "interp/native/deep_stack.h"
#include "interp/native/exposure.h"
#include "interp/native/native_end.h"
#include "interp/native/native_reads.h"
#include "interp/native/process_bridge.h"
#include "interp/native/synchronize.h"
#include "interp/semantics/control/control.h"
#include "interp/semantics/control/frames.h"
#include "interp/semantics/control/native_statement.h"
#include "interp/semantics/control/range_proof.h"

#include <algorithm>

namespace breakpath::interp {
namespace {

/// About what the stops of a native run cost.
constexpr uint64_t leastBudget = 50'000;
/// No stack of the usual 8 MiB holds more frames.
constexpr size_t mostFrames = 1 << 19;
/// At this depth a recursion is tried natively. One that input keeps in the interpreter is asked
/// after each so many more frames whether it has overflowed the stack.
constexpr size_t manyFrames = 1 << 14;

uint64_t& budgetOf(NativeContext& path, const Routine& routine, NodeRange range) {
  return path.history.loopBudgets.try_emplace({routine.id, range.begin}, leastBudget).first->second;
}

/// For code that would run unchecked. Doubles its budget unless it has had enough.
bool hasSpentAccessBudget(NativeContext& path, const Routine& routine, NodeRange range) {
  uint64_t& budget = budgetOf(path, routine, range);
  if (budget * 2 < path.options().accessBudget &&
      !path.history.uncheckedRanges.contains({routine.id, range.begin}))
    return budget *= 2, false;
  path.history.uncheckedRanges.emplace(routine.id, range.begin);
  budget = leastBudget;
  return true;
}

uint64_t quietWorkSince(const State& state, uint64_t start) {
  return state.work - std::max(start, state.workAtLastInputUse);
}

void restartLoopClock(State& state, Frame& frame, ir::NodeId head) {
  for (Frame::Loop& loop : frame.loops)
    if (loop.head == head) loop.workAtStart = state.work;
}

/// A vector or a string that fills, moves or destroys its own elements keeps within its own block.
/// So does a regular expression that is compiled, once its text has been read.
bool isUpkeepOfContainer(const State& state) {
  bool isOwnWork = false;
  for (auto frame = state.frames.rbegin(); !(*frame)->routine->code; ++frame) {
    const ir::Function& function = (*frame)->function();
    const auto has = [&](const char* part) {
      return function.name.find(part) != std::string::npos;
    };
    if (function.linkName.starts_with("_ZNSt8__detail15_BracketMatcher")) return true;
    if (!function.isLibrary || has("range") || has("::insert") || has("::erase") ||
        has("assign_aux"))
      return false;
    isOwnWork = function.linkName.starts_with("_ZNSt6vectorI") ||
                function.linkName.starts_with("_ZNSt7__cxx1112basic_stringI");
  }
  return isOwnWork;
}

/// Of the innermost frame that has code, and of the inlined ones above it.
bool checkRestOfStatements(NativeContext& original, bool trustsInlined) {
  State copy = original.state;
  ExecutionContext path = original.with(copy);
  for (; !path.frame().routine->code; popFrame(path)) {
    if (trustsInlined) continue;
    const Frame& frame = path.frame();
    const NodeRange later{frame.pc, frame.function().endNode()};
    if (!frame.loops.empty() || !checkRestOfStatement(path) ||
        original.breakpoints.needsChecking(path.image().statementsIn(*frame.routine, later)))
      return false;
  }
  return checkRestOfStatement(path);
}

/// The process cannot start within C++'s library, but it can run all of the user's statement.
/// Nothing if input is in the way.
std::optional<Plan> planForStatement(NativeContext& path) {
  const auto& frames = path.state.frames;
  auto host = frames.rbegin();
  for (; !(*host)->routine->code; ++host)
    if (std::ranges::any_of(pendingValues(path, **host), &Value::isSymbolic)) return std::nullopt;
  if (std::ranges::any_of(pendingValues(path, **host), &Value::isSymbolic)) return std::nullopt;
  Frame trial = **host;
  trial.awaits = Frame::Awaits::NextStatement;
  trial.statementIsUnwatched = trial.isCleared = true;
  taint::SymbolicMemory symbolic = symbolicMemory(path);
  Plan plan = path.breakpoints.planFor(&trial, symbolic);
  symbolic.isOnlyConcern = true;
  const std::vector<bool>& active = path.breakpoints.activeFor(symbolic);
  if (plan.isBlind ||
      std::ranges::any_of(plan.unwatched, [&](ir::StatementId each) { return active[each]; }))
    return std::nullopt;
  return plan;
}

void leaveLibraryLoop(NativeContext& path, NodeRange range) {
  const std::optional<Plan> plan = planForStatement(path);
  if (!plan) return;
  const bool isChecked = !plan->stopsToCheck && plan->unchecked.empty() &&
                         isUpkeepOfContainer(path.state) && checkRestOfStatements(path, true);
  if (isChecked || hasSpentAccessBudget(path, *path.frame().routine, range))
    throw NeedsNativeRun{"a long loop", {}, isChecked};
}

} // namespace

void ProcessBridge::loopTurned(ExecutionContext& plain, Frame::Loop& loop) {
  NativeContext path = withProcess(plain);
  State& state = path.state;
  const Frame& frame = *state.frames.back();
  const uint64_t quiet = quietWorkSince(state, loop.workAtStart);
  if (quiet < std::max(leastBudget, loop.budget) || state.hotRange) return;
  const NodeRange range = loopAt(frame.function(), loop.head);
  loop.budget = budgetOf(path, *frame.routine, range);
  if (quiet < loop.budget) return;
  loop.workAtStart = state.work;
  if (frame.function().isInterpretedOnly)
    leaveLibraryLoop(path, range);
  else
    state.hotRange = range;
}

bool ProcessBridge::isHotRecursion(ExecutionContext& plain, const Routine& callee) {
  NativeContext path = withProcess(plain);
  const State& state = path.state;
  if (state.frames.size() > mostFrames) runToTheEnd(path, "the recursion is too deep");
  if (state.frames.size() == manyFrames) return true;
  if (state.frames.size() % manyFrames == 0) endIfStackOverflows(path);
  const uint64_t quiet = quietWorkSince(state, state.frames.back()->workAtEntry);
  const auto isCallee = [&](const Cow<Frame>& frame) { return frame->routine == &callee; };
  if (quiet < leastBudget || std::none_of(state.frames.rbegin(), state.frames.rend(), isCallee))
    return false;
  return quiet >= budgetOf(path, callee, NodeRange::allOf(*callee.source));
}

bool ProcessBridge::takeHotRange(ExecutionContext& plain) {
  NativeContext path = withProcess(plain);
  Frame& frame = path.frame();
  NodeRange range = *path.state.hotRange;
  if (!range.contains(frame.pc)) return path.state.hotRange.reset(), false;

  // The interpreter could not take this frame back, so the process gets all of it or none.
  Frame trial = frame;
  trial.awaits = Frame::Awaits::Exit;
  trial.delegated = frame.routine->isResumable ? range : NodeRange::allOf(frame.function());
  const taint::SymbolicMemory symbolic = symbolicMemory(path);
  const Plan plan = path.breakpoints.planFor(&trial, symbolic);
  const std::vector<bool>& active = path.breakpoints.activeFor(symbolic);
  const auto isActive = [&](ir::StatementId statement) { return active[statement]; };
  const auto stopsAt = [&](ir::StatementId statement) {
    return plan.stops.contains(frame.routine->anchorOf(statement)->address);
  };
  const bool isUnsafe =
      plan.isBlind || std::ranges::any_of(plan.unwatched, isActive) ||
      (!frame.routine->isResumable &&
       std::ranges::any_of(path.image().statementsIn(*frame.routine, trial.delegated), isActive));
  uint64_t& budget = budgetOf(path, *frame.routine, range);
  if (isUnsafe || stopsAt(frame.statement) ||
      (isExpensiveToReach(path, frame.statement) && frame.refusedNativeRuns < 8)) {
    // Try the next statement of the loop, but not for ever.
    if (isUnsafe || ++frame.refusedNativeRuns % 16 == 0) {
      path.state.hotRange.reset();
      budget += budget / 2;
    }
    return false;
  }

  path.state.hotRange.reset();
  trial.isCleared = !plan.unchecked.empty() && provesAccesses(path, trial.delegated);
  const bool isUnchecked =
      !(trial.isCleared ? path.breakpoints.planFor(&trial, symbolic) : plan).unchecked.empty();
  if (isUnchecked && !hasSpentAccessBudget(path, *frame.routine, range)) return false;
  synchronizeAtStatement(path);
  path.state.coversNewBranch |=
      path.history.hotRanges.emplace(frame.routine->id, range.begin).second;
  path.state.work += leastBudget;
  restartLoopClock(path.state, frame, range.begin);
  // A proof starts from this frame's values, and says nothing of its callers.
  if (range.begin == 0 && !trial.isCleared && runRecursionNatively(path, plan, active)) return true;
  frame.isCleared = trial.isCleared;
  frame.awaits = Frame::Awaits::Exit;
  frame.delegated = trial.delegated;
  frame.ranNatively = true;
  return true;
}

void ProcessBridge::finishStatement(ExecutionContext& plain, const NeedsNativeRun& need) {
  NativeContext path = withProcess(plain);
  const std::string what = "an operand of " + need.what;
  const ir::Op op = path.frame().node().op;
  const bool isLibraryLoop = op == ir::Op::Jump || op == ir::Op::Branch;
  const bool isCleared =
      (need.isChecked || op == ir::Op::Native) && checkRestOfStatements(path, isLibraryLoop);
  path.inspectProcess();
  // A pointer to a block without an address would lose its bounds on the way through the process.
  for (const Block& block : std::vector(path.state.objects->blocks))
    if (block.holder && !isReal(block.address))
      path.inspectProcess({ObjectId::Block, block.serial});
  std::vector<Value> operands = need.operands;
  std::vector<ir::StatementId> inlined;
  for (auto each = path.state.frames.rbegin();; ++each) {
    const Frame& frame = **each;
    std::ranges::copy(pendingValues(path, frame), std::back_inserter(operands));
    // The process has computed for itself all that the statement has so far.
    for (ir::NodeId at = path.program.statements[frame.statement].begin; at < frame.pc; ++at)
      if (const ir::Register result = frame.function().nodes[at].result; result != ir::none) {
        path.noteUse(result);
        noteValueForProcess(path, frame.registers[result]);
      }
    if (frame.routine->code) break;
    path.note({TraceEvent::Unexplainable});
    std::ranges::copy(path.image().statementsIn(*frame.routine, NodeRange::allOf(frame.function())),
                      std::back_inserter(inlined));
  }
  concretizeReachable(path, operands, Reach::Arguments, what);
  concretizeTouched(path, inlined, what);
  while (!path.frame().routine->code) popFrame(path);

  Frame& frame = path.frame();
  concretizeTouched(path, {&frame.statement, 1}, what);
  goToLastAnchor(path);
  const debugger::InputProgress progress = path.process.checkpoint()->progress();
  path.state.replayLog.readCalls = progress.readCalls;
  path.state.replayLog.standardInputOffset = progress.standardInputOffset;
  frame.awaits = Frame::Awaits::NextStatement;
  frame.statementIsUnwatched = frame.ranNatively = true;
  frame.isCleared = isCleared;
  path.state.work += leastBudget;
}

} // namespace breakpath::interp
