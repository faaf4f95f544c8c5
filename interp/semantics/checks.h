// From "this could go wrong" to a confirmed finding.
#pragma once

#include "interp/path.h"

#include <functional>

namespace breakpath::interp {

/// A bug that the current node has for some inputs.
struct Suspicion {
  /// Bytes that the node touches and must not.
  struct Touch {
    Value pointer;
    uint64_t size = 0;
  };

  BugKind kind = BugKind::Crash;
  Term happens;
  /// Fills in the message, and what else it knows, for the input of the path that it is given. It
  /// returns what the process must be seen to touch; with nothing, the process must die of the bug.
  std::function<std::optional<Touch>(Path& witness, Finding& finding)> describe;
  /// The input that makes this least is the one that sanitizers notice best.
  std::optional<Term> distance;
};

/// Reports the bug if any input of the path has it, and goes on with those that do not. If there
/// are none, the path ends.
void check(Path& path, const Suspicion& suspicion);

/// The same for a bug that kills the process.
void checkFatal(Path& path, BugKind kind, Term happens, const std::string& message);
[[noreturn]] void failFatally(Path& path, BugKind kind, const std::string& message);

/// The calls that lead to the current node, innermost first.
std::vector<Finding::Call> callStack(const Path& path);

} // namespace breakpath::interp
