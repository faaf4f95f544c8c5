// The nodes that say which node comes next.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// False if the process took over.
bool beginStatement(ExecutionContext& path, Frame& frame, ir::StatementId statement);

void jump(ExecutionContext& path, Frame& frame, ir::NodeId target);
void executeBranch(ExecutionContext& path, Frame& frame, const ir::Node& node);
void switchOn(ExecutionContext& path, Frame& frame, const ir::Node& node);
Term matchesAny(Term value, std::span<const ir::Switch::Case> labels);

/// A label that debug info does not locate gets an address of our own.
Value labelAddress(const Routine& routine, ir::NodeId label);
void jumpToLabel(ExecutionContext& path, Frame& frame, const Value& address);

/// Whether the process would have to stop at each of many visits of a statement's anchor, to get to
/// the latest.
bool isExpensiveToReach(ExecutionContext& path, ir::StatementId statement);

} // namespace breakpath::interp
