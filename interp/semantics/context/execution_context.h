// One path while it is being followed: its state, and the questions that it puts to the solver.
//
// A fork copies the state as it is, and the copy starts the current node again. So a node makes all
// its decisions before it changes anything. A path ends by throwing its Ending.
#pragma once

#include "interp/semantics/context/engine.h"
#include "interp/state/term.h"

#include <optional>
#include <string>
#include <string_view>

namespace breakpath::interp {

inline constexpr ir::Type pointerType{ir::Type::Pointer, 64};

/// Thrown where the interpreter cannot go on with a statement. The rest of it runs natively.
struct NeedsNativeRun {
  /// Such as "inline assembly".
  std::string what;
  std::vector<Value> operands;
};

class ExecutionContext {
public:
  ExecutionContext(Engine& engine, State& state, const Bounds& bounds = {}, Trace* trace = nullptr)
      : engine(engine), state(state), bounds(bounds), trace(trace), firstDepth_(state.depth) {}

  Engine& engine;
  State& state;
  const Bounds bounds;
  Trace* const trace;

  /// The innermost. The reference survives forks.
  Frame& frame() { return state.frames.back().edit(); }
  /// Null once it has returned.
  const Frame* findFrame(uint64_t serial) const;
  /// Where the path is in the user's own source.
  std::optional<ir::Place> place() const;
  const ir::Place& placeOf(const Frame& frame) const;

  Term constant(Bits value, unsigned width) const {
    return {engine.terms, engine.terms.constant(value & solver::lowBits(width), width)};
  }
  Term boolean(bool value) const { return {engine.terms, engine.terms.boolean(value)}; }
  Term term(Expr expr) const { return {engine.terms, expr}; }
  /// A pointer gives its offset.
  Term term(const Value& value, unsigned width) const {
    return value.expr ? term(value.expr) : constant(value.bits, width);
  }
  /// For the current input.
  Bits evaluate(Term term) const { return engine.evaluator(term.expr(), state.model); }
  uint64_t evaluate(const Value& value) const {
    return value.expr ? static_cast<uint64_t>(evaluate(term(value.expr))) : value.bits;
  }
  /// That `term` has the value that it has for the current input.
  Term isAsNow(Term term) const;

  /// An input of this path for which `condition` holds. Marks the run incomplete if the solver
  /// gives up.
  std::optional<solver::Model> findInput(Term condition, std::optional<BugKind> bug = {});
  bool isPossible(Term condition) { return findInput(condition).has_value(); }
  /// Goes on with only the inputs for which `condition` holds, of which `model` is one.
  void narrow(Term condition, solver::Model model);

  /// Forks if the condition can go both ways, and then is true here. This is our own way to split a
  /// hard case, and no decision of the source.
  bool branch(Term condition);
  /// The same for the current node's own question. A Switch asks whether one of `labels` matches.
  bool branchInSource(Term condition, std::span<const ir::Switch::Case> labels = {});
  /// Whether the current node has asked nothing yet, on this path or before it forked.
  bool isAtStartOfNode() const { return state.settledAtWork != state.work; }
  /// Forks once for each value, in ascending order. Past `limit` values it concretizes one instead.
  uint64_t splitOn(Term term, uint64_t limit, std::string_view what);
  /// Goes on with only the inputs that meet `holdsNow`, and marks the run incomplete if there were
  /// others.
  void concretizeTo(Term holdsNow, std::string_view what);
  /// Concretizes a value to what it is for the current input.
  Bits concretize(Term term, std::string_view what);
  /// Bounds on this path, as tight as they need to be to span at most `span` if they can.
  solver::Interval rangeOf(Term term, uint64_t span);

  /// Says so if the path depends on `value` although nothing initialised it.
  void relyOn(const Value& value) {
    if (value.indeterminate) noteUninitialized();
  }
  void noteUninitialized();
  void markIncomplete(Incompleteness::Kind kind, std::string what);
  [[noreturn]] void abandon(Incompleteness::Kind kind, std::string what);

  /// Gives the event the innermost frame's depth and node.
  void note(TraceEvent event) {
    if (trace) trace->add(stamped(event));
  }
  void noteUse(ir::Register operand) { note({.kind = TraceEvent::Use, .index = operand}); }
  void noteConstantSwitch(bool matches, std::span<const ir::Switch::Case> labels) {
    if (trace) trace->add(stamped({TraceEvent::Decision, matches}), {.labels = labels});
  }
  /// Notes a Use of each.
  void noteOperands();

private:
  TraceEvent stamped(TraceEvent event) const {
    if (state.frames.empty()) return event;
    event.depth = state.frames.size() - 1;
    event.node = &state.frames.back()->node();
    if (event.kind == TraceEvent::Decision) event.size = state.frames.back()->pc;
    return event;
  }
  std::optional<solver::Model> solve(Term condition, std::vector<Expr>& core);
  bool branch(Term condition, TraceEvent event, Fact fact);
  void fork(Term condition, solver::Model whenTrue, solver::Model whenFalse, TraceEvent event,
            Fact fact);

  uint32_t firstDepth_;
};

} // namespace breakpath::interp
