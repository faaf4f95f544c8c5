#pragma once

#include "interp/path.h"

namespace breakpath::interp {

/// Runs the process from the end of the path's last leg until the interpreter has something to do:
/// a site is reached, or what the innermost frame awaits has happened.
void runNatively(Path& path);

} // namespace breakpath::interp
