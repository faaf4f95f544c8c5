// The nodes that say which node comes next.
#pragma once

#include "interp/path.h"

namespace breakpath::interp {

/// False if the machine took over.
bool beginStatement(Path& path, Frame& frame, ir::StatementId statement);

void jump(Path& path, Frame& frame, ir::NodeId target);
void branch(Path& path, Frame& frame, const ir::Node& node);
void switchOn(Path& path, Frame& frame, const ir::Node& node);
Term matchesAny(Term value, std::span<const ir::Switch::Case> labels);

/// We do not know where labels are in the binary, so their addresses are our own.
Value labelAddress(const Routine& routine, ir::NodeId label);
void jumpToLabel(Path& path, Frame& frame, const Value& address);

} // namespace breakpath::interp
