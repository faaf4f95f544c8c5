// A session of the real program, as what is typed and what must come of it:
//
//   expectDialogue(here, {"--stdin", "4"}, R"(
//     > print n
//     n = 0
//     ! range
//   )");
//
// The answer to a line with `>` must hold the lines below it, in that order, and none with `!`.
#pragma once

#include "tests/engine/harness/workspace.h"

namespace breakpath::testing {

/// Steps through `program` in the workspace. Lines before the first command are about the start.
void expectDialogue(const Workspace& here, const Words& flags, std::string_view dialogue);

} // namespace breakpath::testing
