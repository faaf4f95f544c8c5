// From "this could go wrong" to a confirmed finding.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// The same for a bug that kills the process.
void checkFatal(ExecutionContext& path, BugKind kind, Term happens, const std::string& message);
[[noreturn]] void failFatally(ExecutionContext& path, BugKind kind, const std::string& message);

/// The calls that lead to the current node, innermost first.
std::vector<Finding::Call> callStack(const ExecutionContext& path);

} // namespace breakpath::interp
