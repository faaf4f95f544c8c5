#pragma once

#include "interp/path.h"

namespace breakpath::interp {

/// Interprets node after node, through calls and returns, until the machine has to run.
void execute(Path& path);

} // namespace breakpath::interp
