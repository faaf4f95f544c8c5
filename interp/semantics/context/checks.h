// From "this could go wrong" to a confirmed finding.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// ExecutionContext::check for a bug that touches no particular bytes, and has a plain message.
void checkFatal(ExecutionContext& path, BugKind kind, Term happens, const std::string& message);
/// The same where every input of the path has the bug.
[[noreturn]] void failFatally(ExecutionContext& path, BugKind kind, const std::string& message);

/// The calls that lead to the current node, innermost first.
std::vector<Finding::Call> callStack(const ExecutionContext& path);

} // namespace breakpath::interp
