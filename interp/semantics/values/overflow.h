// The checks `signed-overflow` and `shift`, by the rules of UndefinedBehaviorSanitizer.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// The bug that the user wants this node of this function checked for, if any.
std::optional<BugKind> arithmeticCheckOf(const ir::Program& program, const Checks& checks,
                                         const ir::Function& function, const ir::Node& node);

/// The operands for which such a node has that bug.
Term isUndefinedFor(const ir::Node& node, Term left, Term right);

/// Checks the current node, if it is one to check.
void checkArithmetic(ExecutionContext& path, const Frame& frame);

} // namespace breakpath::interp
