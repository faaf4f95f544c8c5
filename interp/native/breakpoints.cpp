#include "interp/native/breakpoints.h"

#include "interp/semantics/control/library_call.h"
#include "interp/semantics/values/overflow.h"

#include <algorithm>
#include <numeric>

namespace breakpath::interp {
namespace {

/// Each callback costs two stops. After this many from one call, only those that input reaches do.
constexpr uint32_t mostCallbacks = 200;

} // namespace

const std::vector<bool>& Breakpoints::activeFor(const taint::SymbolicMemory& memory) {
  constexpr size_t mostRemembered = 4096;
  if (const auto known = active_.find(memory); known != active_.end()) return known->second;
  if (active_.size() >= mostRemembered) active_.clear();
  std::vector<bool>& active = active_[memory] = image_.analysis.breakpointsFor(memory);
  for (const ir::StatementId statement : watched_) active[statement] = true;
  return active;
}

std::vector<ir::FunctionId>
Breakpoints::calleesOf(const std::vector<ir::StatementId>& statements) const {
  std::vector<ir::FunctionId> callees;
  for (const ir::StatementId statement : statements)
    std::ranges::copy(image_.analysis.calleesOf(statement), std::back_inserter(callees));
  return callees;
}

std::vector<ir::FunctionId> Breakpoints::closureOf(std::vector<ir::FunctionId> roots) const {
  const auto& functions = image_.program.functions;
  std::vector<bool> seen(functions.size());
  std::vector<ir::FunctionId> found;
  while (!roots.empty()) {
    const ir::FunctionId next = roots.back();
    roots.pop_back();
    if (seen[next] || !functions[next].hasSource()) continue;
    seen[next] = true;
    found.push_back(next);
    for (auto id = functions[next].firstStatement; id < functions[next].endStatement; ++id)
      std::ranges::copy(image_.analysis.calleesOf(id), std::back_inserter(roots));
  }
  return found;
}

bool Breakpoints::needsChecking(ir::StatementId id) const {
  if (image_.analysis.hasUnprovenAccess(id)) return true;

  const ir::Statement& statement = image_.program.statements[id];
  const ir::Function& function = image_.program.functions[statement.function];
  const auto isUnknown = [&](ir::FunctionId callee) {
    const Routine& routine = image_.routine(callee);
    return image_.hasCodeWithoutSource && !routine.source->hasSource() && !routine.library &&
           !routine.returnsInput;
  };
  if (std::ranges::any_of(image_.analysis.calleesOf(id), isUnknown)) return true;
  const auto allocates = [&](ir::FunctionId callee) {
    const LibraryFunction* row = image_.routine(callee).library;
    return row && row->effect && row->effect->allocates;
  };
  return (checks_.leak && std::ranges::any_of(image_.analysis.calleesOf(id), allocates)) ||
         std::any_of(&function.nodes[statement.begin], function.nodes.data() + statement.end,
                     [&](const ir::Node& node) {
                       return (node.op == ir::Op::Native && !node.isContained) ||
                              (checks_.uninitializedRead && node.op == ir::Op::Load) ||
                              arithmeticCheckOf(image_.program, checks_, function, node);
                     });
}

bool Breakpoints::needsChecking(const std::vector<ir::StatementId>& statements) const {
  const auto isUnproven = [&](ir::StatementId id) { return needsChecking(id); };
  for (const ir::FunctionId callee : closureOf(calleesOf(statements))) {
    const ir::Function& function = image_.program.functions[callee];
    for (auto id = function.firstStatement; id < function.endStatement; ++id)
      if (isUnproven(id)) return true;
  }
  return std::ranges::any_of(statements, isUnproven);
}

std::vector<ir::StatementId> Breakpoints::statementsOf(ir::FunctionId function) const {
  const ir::Function& source = image_.program.functions[function];
  std::vector<ir::StatementId> statements(source.endStatement - source.firstStatement);
  std::iota(statements.begin(), statements.end(), source.firstStatement);
  return statements;
}

bool Breakpoints::needsCheckingWithin(ir::FunctionId function) {
  const auto [known, isNew] = needsChecking_.try_emplace(function);
  if (isNew) known->second = needsChecking(statementsOf(function));
  return known->second;
}

bool Breakpoints::isUnchecked(ir::StatementId id) const {
  const ir::Statement& statement = image_.program.statements[id];
  const auto isLibrary = [&](ir::FunctionId function) {
    return image_.program.functions[function].isLibrary &&
           image_.program.functions[function].hasSource();
  };
  return !isLibrary(statement.function) && !statement.isImplicit &&
         (needsChecking(id) || std::ranges::any_of(image_.analysis.calleesOf(id), isLibrary));
}

void Breakpoints::noteUnchecked(Plan& plan, const std::vector<ir::StatementId>& statements) const {
  std::ranges::copy_if(statements, std::back_inserter(plan.unchecked),
                       [&](ir::StatementId each) { return isUnchecked(each); });
}

/// What the plan already leaves to the process gets no stop, as a long loop may call it.
void Breakpoints::stopToCheck(Plan& plan, std::vector<ir::FunctionId> callees) {
  const std::set<ir::FunctionId> native(plan.functions.begin(), plan.functions.end());
  std::set<ir::FunctionId> seen;
  while (!callees.empty()) {
    const Routine& callee = image_.routine(callees.back());
    callees.pop_back();
    if (!callee.source->hasSource() || callee.returnsInput || !seen.insert(callee.id).second)
      continue;
    if (!native.contains(callee.id) && callee.anchorOf(callee.source->firstStatement) &&
        needsCheckingWithin(callee.id)) {
      stopAt(plan, callee.source->firstStatement);
      plan.stopsToCheck = true;
      continue;
    }
    if (!native.contains(callee.id)) plan.functions.push_back(callee.id);
    const std::vector<ir::StatementId> statements = statementsOf(callee.id);
    noteUnchecked(plan, statements);
    std::ranges::copy(calleesOf(statements), std::back_inserter(callees));
  }
}

std::vector<ir::FunctionId> Breakpoints::entriesFor(const Frame* waiting) const {
  std::vector<ir::FunctionId> entries;
  const auto& functions = image_.program.functions;
  for (ir::FunctionId id{}; id < functions.size(); ++id) {
    const ir::Function& function = functions[id];
    if (!function.hasSource()) continue;
    const bool isRoot = function.runsAtStart || function.runsAtExit || function.name == "main";
    const bool isCallback = image_.analysis.mayBeCalledFromOutside(id);
    if (!waiting || waiting->isExiting
            ? isRoot || isCallback
            : isCallback && std::ranges::count(image_.analysis.calleesOf(waiting->statement), id))
      entries.push_back(id);
  }
  // What has no code of its own to stop in is passed, to the first functions that have.
  for (size_t next = 0; next < entries.size(); ++next) {
    const ir::Function& function = functions[entries[next]];
    if (!function.isCpp || image_.routine(entries[next]).code) continue;
    for (auto id = function.firstStatement; id < function.endStatement; ++id)
      for (const ir::FunctionId callee : image_.analysis.calleesOf(id))
        if (functions[callee].hasSource() && std::ranges::count(entries, callee) == 0)
          entries.push_back(callee);
  }
  return entries;
}

void Breakpoints::stopAt(Plan& plan, ir::StatementId statement) {
  const Routine& routine = image_.routineOf(statement);
  if (routine.returnsInput) return;
  if (const debugger::Anchor* anchor = routine.anchorOf(statement))
    plan.stops.emplace(anchor->address, statement);
  else
    plan.isBlind = true;
}

void Breakpoints::stopBefore(Plan& plan, const Routine& routine,
                             std::vector<ir::StatementId> statements) {
  const ir::Function& function = *routine.source;
  if (!statements.empty() && !routine.isResumable) return stopAt(plan, function.firstStatement);
  std::set<ir::StatementId> seen;
  while (!statements.empty()) {
    const ir::StatementId next = statements.back();
    statements.pop_back();
    if (!seen.insert(next).second) continue;
    if (routine.anchorOf(next)) {
      stopAt(plan, next);
      continue;
    }
    for (auto id = function.firstStatement; id < function.endStatement; ++id)
      if (std::ranges::count(image_.program.statements[id].successors, next) > 0)
        statements.push_back(id);
  }
}

void Breakpoints::stopAfter(Plan& plan, const Routine& routine,
                            const std::vector<ir::StatementId>& statements, NodeRange inside) {
  const auto& all = image_.program.statements;
  std::vector<ir::StatementId> next;
  for (const ir::StatementId statement : statements)
    std::ranges::copy(all[statement].successors, std::back_inserter(next));
  std::set<ir::StatementId> seen;
  while (!next.empty()) {
    const ir::StatementId statement = next.back();
    next.pop_back();
    if (inside.contains(all[statement].begin) || !seen.insert(statement).second) continue;
    if (routine.anchorOf(statement)) {
      stopAt(plan, statement);
      continue;
    }
    plan.unwatched.push_back(statement);
    std::ranges::copy(all[statement].successors, std::back_inserter(next));
  }
}

void Breakpoints::stopInHandlers(Plan& plan, const Frame& frame) {
  const ir::Function& function = frame.function();
  if (!frame.routine->code || function.handlers.empty()) return;
  std::vector<ir::StatementId> handlers;
  handlers.reserve(function.handlers.size());
  for (const ir::NodeId node : function.handlers)
    handlers.push_back(function.nodes[node].statement);
  Plan reached;
  stopAfter(reached, *frame.routine, handlers,
            frame.awaits == Frame::Awaits::Exit ? frame.delegated : NodeRange{});
  plan.stops.merge(reached.stops);
  for (const ir::StatementId statement : reached.unwatched)
    if (!image_.program.statements[statement].isImplicit)
      plan.unwatchedInHandlers.push_back(statement);
}

bool Breakpoints::stopsAtCallbacks(const Frame& waiting) {
  return waiting.callbacks < mostCallbacks;
}

Plan Breakpoints::planFor(const Frame* waiting, const taint::SymbolicMemory& memory) {
  Plan plan;
  const auto activeAmong = [&](std::vector<ir::StatementId> statements,
                               const taint::SymbolicMemory& symbolic) {
    const std::vector<bool>& active = activeFor(symbolic);
    std::erase_if(statements, [&](ir::StatementId statement) { return !active[statement]; });
    return statements;
  };
  const auto leaveToProcess = [&](std::vector<ir::FunctionId> roots, bool isCleared) {
    plan.functions = closureOf(std::move(roots));
    if (isCleared) return;
    for (const ir::FunctionId function : plan.functions)
      noteUnchecked(plan, statementsOf(function));
  };

  if (!waiting || waiting->awaits == Frame::Awaits::CallResult) {
    std::vector<ir::FunctionId> entries = entriesFor(waiting);
    if (!waiting || stopsAtCallbacks(*waiting)) {
      for (const ir::FunctionId entry : entries)
        if (image_.routine(entry).code)
          stopAt(plan, image_.program.functions[entry].firstStatement);
        else if (waiting && !waiting->isExiting)
          noteUnchecked(plan, statementsOf(entry));
      return plan;
    }
    leaveToProcess(std::move(entries), false);
  } else {
    const Routine& routine = *waiting->routine;
    const bool isLoop = waiting->awaits == Frame::Awaits::Exit;
    std::vector<ir::StatementId> running =
        isLoop ? image_.statementsIn(routine, waiting->delegated) : std::vector{waiting->statement};
    stopAfter(plan, routine, running, isLoop ? waiting->delegated : NodeRange{});
    if (isLoop) stopBefore(plan, routine, activeAmong(running, memory));

    std::vector<ir::StatementId> unproved = plan.unwatched;
    if (isLoop) {
      leaveToProcess(calleesOf(running), waiting->isCleared);
      if (!waiting->isCleared) noteUnchecked(plan, running);
    } else if (!waiting->statementIsUnwatched) {
      // The process made this frame, so the plan of that run has spoken for all of it.
      std::ranges::copy(std::exchange(unproved, {}), std::back_inserter(running));
      leaveToProcess(calleesOf(running), true);
    }
    noteUnchecked(plan, unproved);
    if (waiting->statementIsUnwatched) {
      if (!waiting->isCleared) noteUnchecked(plan, running);
      unproved.push_back(waiting->statement);
      plan.unwatched.push_back(waiting->statement);
    }
    stopToCheck(plan, calleesOf(unproved));
  }
  // The library's temporaries need no watching while it touches nothing that is symbolic.
  taint::SymbolicMemory alone = memory;
  alone.isOnlyConcern = true;
  for (const ir::FunctionId function : plan.functions) {
    const Routine& routine = image_.routine(function);
    stopBefore(plan, routine,
               activeAmong(statementsOf(function), routine.source->isLibrary ? alone : memory));
  }
  // The interpreter takes over where there is a breakpoint, and keeps a frame that it takes at its
  // entry.
  const auto hasStop = [&](ir::StatementId statement) {
    const debugger::Anchor* anchor = image_.routineOf(statement).anchorOf(statement);
    return anchor && plan.stops.contains(anchor->address);
  };
  std::erase_if(plan.unchecked, [&](ir::StatementId each) {
    const Routine& routine = image_.routineOf(each);
    return (routine.isResumable && hasStop(each) &&
            !(waiting->statementIsUnwatched && each == waiting->statement)) ||
           (&routine != waiting->routine && hasStop(routine.source->firstStatement));
  });
  return plan;
}

} // namespace breakpath::interp
