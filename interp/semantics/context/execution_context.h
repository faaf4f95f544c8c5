// One path while it is being followed: its state, its terms, and the three ways in which input has
// a say: `branch`, `concretize` and `check`. It cannot reach the process but through the bridge.
//
// A fork copies the state as it is, and the copy starts the current node again. So a node makes all
// its decisions before it changes anything, which `branch` checks. A path ends by throwing its
// Ending.
#pragma once

#include "interp/semantics/context/controller.h"
#include "interp/semantics/context/native_bridge.h"
#include "interp/state/coverage_marks.h"
#include "interp/state/inputs.h"
#include "interp/state/loaded_program.h"
#include "interp/state/sub_object_bounds.h"

#include <optional>
#include <string>
#include <string_view>

namespace breakpath::interp {

inline constexpr ir::Type pointerType{ir::Type::Pointer, 64};

/// How far a path may go before it is Suspended.
struct Bounds {
  uint32_t depth = ~uint32_t{0};
  uint64_t work = ~uint64_t{0};
  /// Of the solver. It counts from the second fork on.
  uint64_t queryCost = ~uint64_t{0};
};

/// What the solver has spent on the queries of one line.
struct SolverCost {
  uint64_t queries = 0;
  std::chrono::nanoseconds time{0};
};
using SolverCosts = std::map<std::pair<ir::FileId, uint32_t>, SolverCost>;

/// A bug that the current node has for some inputs.
struct CandidateBug {

  BugKind kind = BugKind::Crash;
  Term happens;
  /// Fills in the message, and what else it knows, for the input of the path that it is given. It
  /// returns what the process must be seen to touch; with nothing, the process must die of the bug.
  std::function<std::optional<Touch>(ExecutionContext& witness, Finding& finding)> describe;
  /// The input that makes this least is the one that sanitizers notice best.
  std::optional<Term> distance;
};

/// What is known of whether longer input could make a statement overflow. See input_size.h.
struct SizeProbes {
  unsigned count = 0;
  /// The end of its furthest write, and the same among paths that short input can take.
  uint64_t reach = 0;
  uint64_t shortReach = 0;
};

/// What the paths of one exploration share. The references must outlive it.
struct Environment {
  LoadedProgram& image;
  NativeBridge& native;
  Inputs& inputs;
  solver::Context& terms;
  solver::Solver& solver;
  const Options& options;
  const Cancellation& cancellation;
  /// Each path follows its current input to the end, with no fork and no query, and tells its
  /// controller the questions that it passes by. What does not pay to keep symbolic takes its value
  /// for that input, so an answer is only a hint at another input.
  bool followsInput = false;
  CoverageMarks coverage{image.program};
  SubObjects subObjects;
  /// For bytes that only some inputs have set: those that have not, by what the bytes hold.
  std::unordered_map<Expr, Expr> unsetWhen;
  std::unordered_map<ir::StatementId, SizeProbes> sizeProbes;
  /// By object: how much more the read that filled it would take from longer input.
  std::map<ObjectId, uint64_t> inputHeadroom;
  /// How often the model of each call, by its counter, has checked itself.
  std::unordered_map<size_t, unsigned> selfChecks;
  /// While Controller::asks tells of an only answer: the path's conditions that refute the other.
  std::span<const Expr> refutingCore;
  solver::Evaluator evaluator;
  SolverCosts solverCosts;
  /// Nodes interpreted: outside the sites that input may reach, and in them.
  uint64_t concreteNodes = 0;
  uint64_t symbolicNodes = 0;
};

class ExecutionContext {
public:
  ExecutionContext(Environment& environment, Controller& controller, State& state,
                   const Bounds& bounds = {}, Trace* trace = nullptr)
      : program(environment.image.program), controller(controller), state(state), trace(trace),
        shared_(environment), bounds_(bounds), firstDepth_(state.depth) {}
  /// For a copy of the state, with no bounds and no trace.
  ExecutionContext with(State& other) const {
    return ExecutionContext(shared_, controller, other).undeferrable();
  }
  /// For work that cannot start again, and so gives each query all the time that it may have.
  ExecutionContext undeferrable() const {
    ExecutionContext same = *this;
    same.mayDefer_ = false;
    return same;
  }

  const ir::Program& program;
  Controller& controller;
  State& state;
  Trace* const trace;

  LoadedProgram& image() const { return shared_.image; }
  NativeBridge& native() const { return shared_.native; }
  Inputs& inputs() const { return shared_.inputs; }
  solver::Context& terms() const { return shared_.terms; }
  solver::Solver& solver() const { return shared_.solver; }
  const Options& options() const { return shared_.options; }
  bool followsInput() const { return shared_.followsInput; }
  uint64_t& nodeCount(bool isSymbolic) const {
    return isSymbolic ? shared_.symbolicNodes : shared_.concreteNodes;
  }
  CoverageMarks& coverage() const { return shared_.coverage; }
  SubObjects& subObjects() const { return shared_.subObjects; }
  std::unordered_map<Expr, Expr>& unsetWhen() const { return shared_.unsetWhen; }
  SizeProbes& sizeProbes() { return shared_.sizeProbes[frame().statement]; }
  std::map<ObjectId, uint64_t>& inputHeadroom() const { return shared_.inputHeadroom; }
  std::unordered_map<size_t, unsigned>& selfChecks() const { return shared_.selfChecks; }

  /// The innermost. The reference survives forks.
  Frame& frame() { return state.frames.back().edit(); }
  /// Null once it has returned.
  const Frame* findFrame(uint64_t serial) const;
  std::optional<ir::Place> place() const { return image().placeOf(state); }

  Term constant(Bits value, unsigned width) const {
    return {terms(), terms().constant(value & solver::lowBits(width), width)};
  }
  Term boolean(bool value) const { return {terms(), terms().boolean(value)}; }
  Term term(Expr expr) const { return {terms(), expr}; }
  /// A pointer gives its offset.
  Term term(const Value& value, unsigned width) const {
    return value.expr ? term(value.expr) : constant(value.bits, width);
  }
  Memory::Load load(uint64_t address, unsigned size, Value& value) const {
    return state.memory.load(terms(), address, size, value);
  }

  /// For the current input.
  Bits evaluate(Term term) const { return evaluate(term.expr(), state.model); }
  Bits evaluate(Expr expr, const solver::Model& model) const {
    return shared_.evaluator(expr, model);
  }
  uint64_t evaluate(const Value& value) const {
    return value.expr ? static_cast<uint64_t>(evaluate(term(value.expr))) : value.bits;
  }
  /// That `term` has the value that it has for the current input.
  Term isAsNow(Term term) const;

  /// An input of this path for which `condition` holds. Marks the run incomplete if the solver
  /// gives up.
  std::optional<solver::Model> findInput(Term condition, std::optional<BugKind> bug = {}) {
    return findInput(condition, bug, Restart::Unsafe);
  }
  bool isPossible(Term condition) { return findInput(condition).has_value(); }
  /// The same where the node could fork, so that a hard query can wait its turn.
  bool isPossibleOrDefer(Term condition) {
    return findInput(condition, {}, Restart::Safe).has_value();
  }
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

  /// Reports the bug if any input of the path has it, and goes on with those that do not. If there
  /// are none, the path ends.
  void check(const CandidateBug& candidate);
  /// Tells the controller that the input of `witness` ends at a bug. If it wants a finding,
  /// `confirm` completes that and says whether the process shows it.
  void report(const State& witness, BugKind kind, const ir::Place& place,
              const std::function<bool(Finding&)>& confirm);

  /// For changes that make no difference if the node starts again, such as giving an object its
  /// real address. The node may still fork after them.
  template <typename Changes>
  void repeatably(Changes changes) {
    const bool wasWritten = std::exchange(state.memory.wasWritten, false);
    const bool mayDefer = std::exchange(mayDefer_, false);
    changes();
    mayDefer_ = mayDefer;
    state.memory.wasWritten = wasWritten;
  }
  /// For a change that is not in memory, such as taking input. The node must not fork after it.
  void noteEffect() { state.memory.wasWritten = true; }
  /// See NativeBridge::inspect.
  void inspectProcess(ObjectId object = {}) {
    repeatably([&] { native().inspect(*this, object); });
  }

  static void obey(Flow flow) {
    if (flow == Flow::Stop) throw Ending{Ending::Stopped};
  }
  void endIfCancelled() const {
    if (shared_.cancellation.requested()) throw Ending{Ending::Cancelled};
  }
  bool isOutOfWork() const { return state.work >= bounds_.work; }
  /// A path that no longer forks can still ask one expensive question after another.
  bool isOutOfQueries() const {
    return solver().statistics().queryCost > bounds_.queryCost && state.depth < bounds_.depth;
  }

  /// `value` decides a branch, an address or a length, which is a bug if nothing has set it.
  void relyOn(const Value& value) {
    if (value.isUnset) [[unlikely]]
      checkIsSet(value);
    else if (value.indeterminate)
      noteUninitialized();
  }
  /// The inputs for which it is unset.
  Term isUnset(const Value& value) const;
  void noteUninitialized();
  void markIncomplete(Incompleteness::Kind kind, std::string message);
  /// The run should start again with that input.
  void wantInput(WantedInput wanted, std::string message);
  [[noreturn]] void abandon(Incompleteness::Kind kind, std::string message);

  /// Gives the event the innermost frame's depth and node.
  void note(TraceEvent event) {
    if (trace) trace->add(stamped(event));
  }
  void noteUse(ir::Register operand) { note({.kind = TraceEvent::Use, .operand = operand}); }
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
    if (event.kind == TraceEvent::Decision) event.nodeId = state.frames.back()->pc;
    return event;
  }
  void checkIsSet(const Value& value);
  /// Whether the node can start again, should the query have to wait.
  enum class Restart : bool { Unsafe, Safe };
  std::optional<solver::Model> findInput(Term condition, std::optional<BugKind> bug,
                                         Restart restart);
  std::optional<solver::Model> solve(Term condition, std::vector<Expr>& core, Restart restart);
  bool branch(Term condition, TraceEvent event, Fact fact);
  void fork(Term condition, solver::Model whenTrue, solver::Model whenFalse, TraceEvent event,
            Fact fact);

  Environment& shared_;
  Bounds bounds_;
  uint32_t firstDepth_;
  bool mayDefer_ = true;
};

} // namespace breakpath::interp
