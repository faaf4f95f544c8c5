// Which record of the debug info stands for each file, function and global of the parsed program.
#pragma once

#include "debugger/sources/source_finder.h"

namespace breakpath::debugger {

/// Fills in the keys of files and the records of functions and globals, and has `info` count
/// columns as `program` does. `info.unitRecords` must be chosen already.
void relate(const ir::Program& program, const SourceFinder& finder, DebugInfo& info);

} // namespace breakpath::debugger
