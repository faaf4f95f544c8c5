// The user's breakpoints. They are statements, at which the interpreter pauses.
#pragma once

#include "step/syntax/commands.h"
#include "step/target/debug_target.h"
#include "step/target/source_files.h"

namespace breakpath::step {

/// The first statement of that line or function, in each function that has one there. A line
/// without code stands for the next that has some. Throws CommandError.
std::vector<ir::StatementId> statementsAt(const DebugTarget& debuggee, const SourceFiles& text,
                                          const Spot& spot, ir::FileId usualFile);

struct Breakpoint {
  std::vector<ir::StatementId> statements;
  std::string condition;
  bool isTemporary = false;
  uint64_t hits = 0;
};

/// By their numbers.
using Breakpoints = std::map<uint64_t, Breakpoint>;

} // namespace breakpath::step
