#include "interp/semantics/context/execution_context.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::interp {

const Frame* ExecutionContext::findFrame(uint64_t serial) const {
  const auto& frames = state.frames;
  if (!frames.empty() && frames.back()->serial == serial) return &*frames.back();
  const std::optional<size_t> index = state.indexOfFrame(serial);
  return index ? &*frames[*index] : nullptr;
}

std::optional<solver::Model> ExecutionContext::solve(Term condition, std::vector<Expr>& core,
                                                     Restart restart) {
  if (condition.isFalse()) return std::nullopt;
  if (evaluate(condition)) return state.model;
  if (followsInput()) return std::nullopt;
  const bool mayDefer =
      restart == Restart::Safe && mayDefer_ && !state.memory.wasWritten && !state.frames.empty();
  const solver::Effort effort = mayDefer ? controller.effortAt(state) : std::nullopt;
  const solver::SolverStatistics before = solver().statistics();
  solver::Answer answer = solver().check(state.condition, condition.expr(), state.model, effort);
  if (solver().statistics().hardQueries > before.hardQueries)
    if (const std::optional<ir::Place> where = place()) {
      SolverCost& cost = shared_.solverCosts[{where->file, where->begin.line}];
      cost = {cost.queries + 1, cost.time + solver().statistics().time - before.time};
    }
  if (auto* sat = std::get_if<solver::Sat>(&answer)) return std::move(sat->model);
  if (auto* unsat = std::get_if<solver::Unsat>(&answer)) core = std::move(unsat->core);
  if (const auto* unknown = std::get_if<solver::Unknown>(&answer)) {
    endIfCancelled();
    if (effort) throw Ending{Ending::Deferred};
    markIncomplete(Incompleteness::SolverGaveUp,
                   fmt::format("the solver gave up ({})", unknown->reason));
    // What was not refuted is not implied, so later questions must be told that it was given up.
    state.condition = state.condition.with((!condition).expr());
  }
  return std::nullopt;
}

std::optional<solver::Model> ExecutionContext::findInput(Term condition, std::optional<BugKind> bug,
                                                         Restart restart) {
  Fact fact{condition.expr(), {}, bug};
  std::optional<solver::Model> model = solve(condition, fact.core, restart);
  if (followsInput() && !model && !condition.isFalse())
    controller.passesBy(state, {condition.expr(), bug});
  if (trace && !model && !condition.isFalse())
    trace->add(stamped({TraceEvent::Refuted}), std::move(fact));
  return model;
}

void ExecutionContext::narrow(Term condition, solver::Model model) {
  state.condition = state.condition.with(condition.expr());
  state.model = std::move(model);
  if (trace) trace->add({TraceEvent::Narrowed}, {condition.expr()});
}

bool ExecutionContext::branch(Term condition) {
  if (const auto constant = condition.constant()) return *constant != 0;
  return branch(condition, {TraceEvent::Narrowed}, {});
}

bool ExecutionContext::branchInSource(Term condition, std::span<const ir::Switch::Case> labels) {
  return branch(condition, stamped({TraceEvent::Decision}), {.labels = labels});
}

bool ExecutionContext::branch(Term condition, TraceEvent event, Fact fact) {
  state.workAtLastInputUse = state.work;
  if (std::exchange(state.settledAtWork, state.work) != state.work) state.settled.clear();
  const bool holds = evaluate(condition) != 0;
  if (std::ranges::count(state.settled, condition.expr()) > 0) return holds;
  const Term opposite = holds ? !condition : condition;
  if (followsInput()) {
    if (condition.constant()) return holds;
    const bool isInSource = event.kind == TraceEvent::Decision;
    controller.passesBy(
        state,
        {opposite.expr(), {}, isInSource ? std::optional(!holds) : std::nullopt, fact.labels});
    state.condition = state.condition.with((!opposite).expr());
    return holds;
  }
  std::optional<solver::Model> other = solve(opposite, fact.core, Restart::Safe);
  if (other && state.memory.wasWritten)
    markIncomplete(
        Incompleteness::Divergence,
        "breakpath forked after it had carried out a part of this operation; please report that");
  if (other && (state.depth >= bounds_.depth ||
                (state.depth > firstDepth_ && solver().statistics().queryCost > bounds_.queryCost)))
    throw Ending{Ending::Suspended};
  if (!condition.constant()) state.settled.push_back(condition.expr());
  if (event.kind == TraceEvent::Decision && !condition.constant()) {
    shared_.refutingCore = fact.core;
    controller.asks(fact.labels, other ? std::nullopt : std::optional(holds));
    shared_.refutingCore = {};
  }
  if (other) {
    fork(condition, holds ? state.model : *other, holds ? *other : state.model, event,
         std::move(fact));
    return true;
  }
  if (trace) {
    fact.condition = opposite.expr();
    event.outcome = holds;
    trace->add(event.kind == TraceEvent::Decision ? event : stamped({TraceEvent::Refuted}),
               std::move(fact));
  }
  return holds;
}

void ExecutionContext::fork(Term condition, solver::Model whenTrue, solver::Model whenFalse,
                            TraceEvent event, Fact fact) {
  ++state.depth;
  state.forkedOutsideSource |= event.kind != TraceEvent::Decision;
  State other = state;
  // The copy takes a frame of its own, so that references to ours stay good.
  if (!other.frames.empty()) other.frames.back().edit();
  other.coversNewBranch = false;
  // The controller may give either side another input of its own.
  other.model = std::move(whenFalse);
  state.model = std::move(whenTrue);
  const auto takeSide = [&](State& side, Term holds, Trace* sideTrace) {
    side.condition = side.condition.with(holds.expr());
    fact.condition = holds.expr();
    event.forked = true;
    event.outcome = &side == &state;
    if (sideTrace) sideTrace->add(event, fact);
  };
  Trace otherTrace;
  takeSide(other, !condition, trace ? &otherTrace : nullptr);
  obey(controller.forked(std::move(other), std::move(otherTrace)));
  takeSide(state, condition, trace);
}

void ExecutionContext::noteOperands() {
  if (trace)
    ir::forEachOperand(frame().function(), frame().node(),
                       [&](ir::Register each) { noteUse(each); });
}

uint64_t ExecutionContext::splitOn(Term term, uint64_t limit, std::string_view what) {
  if (const auto constant = term.constant()) return *constant;
  const solver::Interval range = rangeOf(term, limit);
  if (range.greatest - range.least >= limit || followsInput()) return concretize(term, what);
  // `range` depends on the current input. The halves must not, or a range of paths would not be
  // found again under another.
  auto least = static_cast<uint64_t>(term.expr().range().least);
  for (auto greatest = static_cast<uint64_t>(term.expr().range().greatest); least < greatest;) {
    const uint64_t middle = least + (greatest - least) / 2;
    if (middle >= range.greatest || (middle >= range.least && branch(term <= middle)))
      greatest = middle;
    else
      least = middle + 1;
  }
  return least;
}

void ExecutionContext::concretizeTo(Term holdsNow, std::string_view what) {
  if (followsInput() && !holdsNow.isTrue()) return narrow(holdsNow, state.model);
  if (!isPossible(!holdsNow)) return;
  markIncomplete(Incompleteness::ConcretizedValue,
                 fmt::format("{} depends on input and was concretized", what));
  controller.concretized(holdsNow.expr());
  narrow(holdsNow, state.model);
}

Term ExecutionContext::isAsNow(Term term) const { return term == term.like(evaluate(term)); }

Bits ExecutionContext::concretize(Term term, std::string_view what) {
  const Bits value = evaluate(term);
  concretizeTo(term == term.like(value), what);
  return value;
}

solver::Interval ExecutionContext::rangeOf(Term term, uint64_t span) {
  solver::Interval range = term.expr().range();
  if (range.greatest - range.least < span) return range;
  const Bits now = evaluate(term);
  if (followsInput()) return {now, now};
  // Galloping out from the current value takes few questions when the true range is small.
  const auto reach = [&](Bits room, const auto& isBeyond) {
    Bits reached = 0;
    Bits bound = std::min<Bits>(room, 15);
    for (; bound < room && isPossibleOrDefer(isBeyond(bound));
         bound = std::min(room, bound * 4 + 3)) {
      if (bound >= span) return room;
      reached = bound + 1;
    }
    while (bound - reached > span / 16) {
      const Bits middle = reached + (bound - reached) / 2;
      if (isPossibleOrDefer(isBeyond(middle)))
        reached = middle + 1;
      else
        bound = middle;
    }
    return bound;
  };
  range.greatest =
      now + reach(range.greatest - now, [&](Bits by) { return term > term.like(now + by); });
  range.least = now - reach(now - range.least, [&](Bits by) { return term < term.like(now - by); });
  return range;
}

void ExecutionContext::noteUninitialized() {
  // Before any input, what lies in memory is the same on every path.
  if (state.input.anyTaken)
    markIncomplete(Incompleteness::UninitializedValue,
                   "the program uses memory that it never initialised");
}

void ExecutionContext::markIncomplete(Incompleteness::Kind kind, std::string message) {
  const std::optional<ir::Place> where = place();
  controller.incomplete(
      {kind, std::move(message), where ? std::optional(locate(program, *where)) : std::nullopt});
}

void ExecutionContext::wantInput(WantedInput wanted, std::string message) {
  const std::optional<ir::Place> where = place();
  controller.incomplete({Incompleteness::NarrowInput, std::move(message),
                         where ? std::optional(locate(program, *where)) : std::nullopt,
                         std::move(wanted)});
}

void ExecutionContext::abandon(Incompleteness::Kind kind, std::string message) {
  // A signal to the whole job, as from `scancel`, ends the debugger too. The path is not at fault.
  if (shared_.cancellation.interrupted()) throw Ending{Ending::Cancelled};
  markIncomplete(kind, std::move(message));
  throw Ending{Ending::Abandoned};
}

} // namespace breakpath::interp
