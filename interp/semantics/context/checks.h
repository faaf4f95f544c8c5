// From "this could go wrong" to a confirmed finding.
#pragma once

#include "interp/semantics/context/execution_context.h"

#include <functional>

namespace breakpath::interp {

/// A bug that the current node has for some inputs.
struct CandidateBug {
  /// Bytes that the node touches and must not.
  struct Touch {
    Value pointer;
    uint64_t size = 0;
  };

  BugKind kind = BugKind::Crash;
  Term happens;
  /// Fills in the message, and what else it knows, for the input of the path that it is given. It
  /// returns what the process must be seen to touch; with nothing, the process must die of the bug.
  std::function<std::optional<Touch>(ExecutionContext& witness, Finding& finding)> describe;
  /// The input that makes this least is the one that sanitizers notice best.
  std::optional<Term> distance;
};

/// Reports the bug if any input of the path has it, and goes on with those that do not. If there
/// are none, the path ends.
void check(ExecutionContext& context, const CandidateBug& candidate);

/// The same for a bug that kills the process.
void checkFatal(ExecutionContext& context, BugKind kind, Term happens, const std::string& message);
[[noreturn]] void failFatally(ExecutionContext& context, BugKind kind, const std::string& message);

/// The calls that lead to the current node, innermost first.
std::vector<Finding::Call> callStack(const ExecutionContext& context);

} // namespace breakpath::interp
