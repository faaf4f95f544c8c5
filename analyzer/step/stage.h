// The launched program and its one interpreter, which the parts of a session use in turn: the path
// that the user walks, the look at what a line could do, expressions, and exploration.
#pragma once

#include "analyzer/results.h"
#include "analyzer/step/current_input.h"
#include "analyzer/step/interruption.h"
#include "analyzer/subject.h"
#include "analyzer/target.h"
#include "interp/path.h"

namespace breakpath::step {

/// A Listener that lets everything pass.
class Audience : public interp::Listener {
public:
  bool mergesAtDecision(interp::Path&) override { return false; }
  bool mergesAtLoop(interp::Path&) override { return false; }
  bool isNew(interp::BugKind, const ir::Place&) override { return false; }
  void leftGap(const interp::Gap&) override {}
  void leftUnchecked(ir::StatementId) override {}
};

class Stage final : private interp::Listener {
public:
  /// Throws UserError if the program cannot be started.
  Stage(analyzer::RunOptions options, Interruption& interruption);

  /// While it lives, `audience` is told what happens to `state`.
  class Scene {
  public:
    Scene(Stage& stage, interp::State& state, Audience& audience,
          interp::Watcher* watcher = nullptr);
    ~Scene();

  private:
    Stage& stage_;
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
  analyzer::Bug describe(const interp::State& state, interp::Finding finding) const;

  /// A move should be as quick as in a debugger. So unless the user gave `--access-budget`, a loop
  /// that input does not reach soon goes on natively, but for when this asks otherwise.
  void checkLoopsInFull(bool isFull);
  /// Whether the path might not have been interpreted this far without that.
  static bool isDeepInQuietWork(const interp::State& state);
  /// For answers that nobody asked for, and nobody should wait long for.
  double courtesySeconds() const {
    return std::chrono::duration<double>(options.solver.timeLimit).count() / 5;
  }

  analyzer::RunOptions options;
  Interruption& interruption;
  const analyzer::Target target;
  analyzer::Subject subject;
  const ir::Program& program;
  solver::Context context;
  solver::Solver solver;
  interp::Interpreter interpreter;
  interp::Engine& engine;
  /// Before any of the program has run.
  const interp::State origin;
  CurrentInput input;

private:
  void forked(interp::State other, interp::Trace first) override {
    audience_->forked(std::move(other), std::move(first));
  }
  bool mergesAtDecision(interp::Path& path) override { return audience_->mergesAtDecision(path); }
  bool mergesAtLoop(interp::Path& path) override { return audience_->mergesAtLoop(path); }
  bool isNew(interp::BugKind kind, const ir::Place& place) override {
    return audience_->isNew(kind, place);
  }
  void endedAtBug(const interp::State& state, interp::BugKind kind, const ir::Place& place,
                  std::optional<interp::Finding> finding) override {
    audience_->endedAtBug(state, kind, place, std::move(finding));
  }
  void leftGap(const interp::Gap& gap) override { audience_->leftGap(gap); }
  void leftUnchecked(ir::StatementId statement) override { audience_->leftUnchecked(statement); }
  void asks(std::span<const ir::Switch::Case> labels, std::optional<bool> onlyAnswer) override {
    audience_->asks(labels, onlyAnswer);
  }
  void draws(const std::string& function) override { input.noteDraw(function, *state_); }

  Audience* audience_ = nullptr;
  interp::State* state_ = nullptr;
};

inline bool isOnSameLine(const ir::Place& left, const ir::Place& right) {
  return left.file == right.file && left.begin.line == right.begin.line;
}

} // namespace breakpath::step
