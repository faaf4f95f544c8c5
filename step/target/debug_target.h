// The launched program and its one interpreter, which the parts of a session use in turn: the path
// that the user walks, the look at what a line could do, expressions, and exploration.
#pragma once

#include "analyzer/target/subject.h"
#include "analyzer/target/target.h"
#include "interp/semantics/context/execution_context.h"
#include "step/target/current_input.h"
#include "step/target/interruption.h"
#include "suite/results.h"

namespace breakpath::step {

/// A Listener that lets everything pass.
class Observer : public interp::Listener {
public:
  bool mergesAtDecision(interp::ExecutionContext&) override { return false; }
  bool mergesAtLoop(interp::ExecutionContext&) override { return false; }
  bool isNew(interp::BugKind, const ir::Place&) override { return false; }
  void incomplete(const interp::Incompleteness&) override {}
  void leftUnchecked(ir::StatementId) override {}
};

class DebugTarget final : private interp::Listener {
public:
  /// Throws UserError if the program cannot be started.
  DebugTarget(suite::RunOptions options, Interruption& interruption);

  /// While it lives, `observer` is told what happens to `state`.
  class Observing {
  public:
    Observing(DebugTarget& debuggee, interp::State& state, Observer& observer,
              interp::Watcher* watcher = nullptr);
    ~Observing();

  private:
    DebugTarget& debuggee_;
  };

  bool isUsers(const ir::Function& function) const {
    return function.hasSource() && !function.isLibrary && program.isUsersOwn(function.place);
  }
  const ir::Place& placeOf(ir::StatementId statement) const {
    return program.statements[statement].place;
  }
  /// Whether a user would stop there: it is their own, and not the entry of a function.
  bool isLine(ir::StatementId statement) const {
    const ir::Statement& each = program.statements[statement];
    return each.begin != 0 && !each.isImplicit && !program.functions[each.function].isLibrary &&
           program.isUsersOwn(each.place);
  }
  suite::Bug describe(const interp::State& state, interp::Finding finding) const;

  /// A move should be as quick as in a debugger. So unless the user gave `--access-budget`, a loop
  /// that input does not reach soon goes on natively, but for when this asks otherwise.
  void checkLoopsInFull(bool isFull);
  /// Whether the path might not have been interpreted this far without that.
  static bool isDeepInQuietWork(const interp::State& state);
  /// For answers that nobody asked for, and nobody should wait long for.
  double courtesySeconds() const {
    return std::chrono::duration<double>(options.solver.timeLimit).count() / 5;
  }

  suite::RunOptions options;
  Interruption& interruption;
  const analyzer::Target binary;
  analyzer::Subject subject;
  const ir::Program& program;
  solver::Context terms;
  solver::Solver solver;
  interp::Interpreter interpreter;
  interp::Engine& engine;
  /// Before any of the program has run.
  const interp::State origin;
  CurrentInput input;

private:
  void forked(interp::State other, interp::Trace first) override {
    observer_->forked(std::move(other), std::move(first));
  }
  bool mergesAtDecision(interp::ExecutionContext& context) override {
    return observer_->mergesAtDecision(context);
  }
  bool mergesAtLoop(interp::ExecutionContext& context) override {
    return observer_->mergesAtLoop(context);
  }
  bool isNew(interp::BugKind kind, const ir::Place& place) override {
    return observer_->isNew(kind, place);
  }
  void endedAtBug(const interp::State& state, interp::BugKind kind, const ir::Place& place,
                  std::optional<interp::Finding> finding) override {
    observer_->endedAtBug(state, kind, place, std::move(finding));
  }
  void incomplete(const interp::Incompleteness& reason) override { observer_->incomplete(reason); }
  void leftUnchecked(ir::StatementId statement) override { observer_->leftUnchecked(statement); }
  void asks(std::span<const ir::Switch::Case> labels, std::optional<bool> onlyAnswer) override {
    observer_->asks(labels, onlyAnswer);
  }
  void nondetCalls(const std::string& function) override {
    input.noteNondetCall(function, *state_);
  }

  Observer* observer_ = nullptr;
  interp::State* state_ = nullptr;
};

inline bool isOnSameLine(const ir::Place& left, const ir::Place& right) {
  return left.file == right.file && left.begin.line == right.begin.line;
}

} // namespace breakpath::step
