// The launched program and its one interpreter, which the parts of a session use in turn: the path
// that the user walks, the look at what a line could do, expressions, and exploration.
#pragma once

#include "analyzer/target/subject.h"
#include "analyzer/target/target.h"
#include "interp/interpreter.h"
#include "step/target/current_input.h"
#include "step/target/interruption.h"
#include "suite/results.h"
#include "support/stopwatch.h"

namespace breakpath::step {

using interp::Flow;

class DebugTarget {
public:
  /// Throws UserError if the program cannot be started.
  DebugTarget(suite::RunOptions options, Interruption& interruption);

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

  /// A move should be as quick as in a debugger. So unless the user gave `--access-budget`, a loop
  /// that input does not reach soon goes on natively, but for when this asks otherwise.
  void checkLoopsInFull(bool isFull);
  /// Whether the path might not have been interpreted this far without that.
  static bool isDeepInQuietWork(const interp::State& state);
  /// For answers that nobody asked for, and nobody should wait long for.
  double courtesySeconds() const { return inSeconds(options.solver.timeLimit) / 5; }

  suite::RunOptions options;
  Interruption& interruption;
  const analyzer::Target binary;
  analyzer::Subject subject;
  const ir::Program& program;
  solver::Context terms;
  solver::Solver solver;
  interp::Interpreter interpreter;
  interp::Environment& environment;
  /// Before any of the program has run.
  const interp::State origin;
  CurrentInput input;
};

inline bool isOnSameLine(const ir::Place& left, const ir::Place& right) {
  return left.file == right.file && left.begin.line == right.begin.line;
}

} // namespace breakpath::step
