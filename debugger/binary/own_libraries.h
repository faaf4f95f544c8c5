// The user's own shared libraries. One that has usable debug info is analyzed as a part of the
// program: its addresses are shifted past the program's, so one number still names one place.
#pragma once

#include "debugger/binary/debug_info.h"

namespace breakpath::debugger {

/// The libraries that the loader will load with the program, and that the system does not provide.
/// A name that it cannot resolve is left as it is.
std::vector<std::filesystem::path> ownLibrariesOf(const ElfFile& program);

/// False, with nothing changed, if the library has no unit that `isUsable`.
bool addLibrary(DebugInfo& info, const std::filesystem::path& path,
                bool (*isUsable)(const DebugUnit&));

} // namespace breakpath::debugger
