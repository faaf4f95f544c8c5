// The user's breakpoints. They are statements, at which the interpreter pauses.
#pragma once

#include "step/expressions/evaluator.h"
#include "step/syntax/commands.h"
#include "step/target/debug_target.h"
#include "step/target/source_files.h"

namespace breakpath::step {

/// The first statement of that line or function, in each function that has one there. A line
/// without code stands for the next that has some. Throws CommandError.
std::vector<ir::StatementId> statementsAt(const DebugTarget& debuggee, const SourceFiles& text,
                                          const Spot& spot, ir::FileId usualFile);

struct Watch {
  /// As it was typed.
  std::string expression;
  /// The memory that it named then.
  Operand place;
  /// As it was last seen. Nothing before the program has started.
  std::optional<std::string> value;
};

struct Breakpoint {
  std::vector<ir::StatementId> statements;
  std::string condition;
  bool isTemporary = false;
  uint64_t hits = 0;
  /// A watchpoint has this, and no statements.
  std::optional<Watch> watch;
};

/// By their numbers.
using Breakpoints = std::map<uint64_t, Breakpoint>;

} // namespace breakpath::step
