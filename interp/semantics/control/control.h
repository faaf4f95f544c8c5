// The nodes that say which node comes next.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// False if the process took over.
bool beginStatement(ExecutionContext& context, Frame& frame, ir::StatementId statement);

void jump(ExecutionContext& context, Frame& frame, ir::NodeId target);
void executeBranch(ExecutionContext& context, Frame& frame, const ir::Node& node);
void switchOn(ExecutionContext& context, Frame& frame, const ir::Node& node);
Term matchesAny(Term value, std::span<const ir::Switch::Case> labels);

/// We do not know where labels are in the binary, so their addresses are our own.
Value labelAddress(const Routine& routine, ir::NodeId label);
void jumpToLabel(ExecutionContext& context, Frame& frame, const Value& address);

/// Whether the process would have to stop at each of many visits of a statement's anchor, to get to
/// the latest.
bool isExpensiveToReach(ExecutionContext& context, ir::StatementId statement);

} // namespace breakpath::interp
