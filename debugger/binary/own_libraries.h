// The user's own shared libraries. One that has usable debug info is analyzed as a part of the
// program: its addresses are shifted past the program's, so one number still names one place.
#pragma once

#include "debugger/binary/debug_info.h"

namespace breakpath::debugger {

struct LoadedLibrary {
  /// As the module that needs it has it.
  std::string name;
  std::filesystem::path path;
};

/// All that the loader finds for the program, the system's too, in the order of its search.
std::vector<LoadedLibrary> librariesLoadedWith(const ElfFile& program);

/// The libraries that the loader will load with the program, and that the system does not provide.
/// A name that it cannot resolve is left as it is.
std::vector<std::filesystem::path> ownLibrariesOf(const ElfFile& program);

/// Null if it has no debug info. Its files are numbered on from `knownFiles`.
std::unique_ptr<DebugInfo> openLibrary(const std::filesystem::path& path,
                                       std::vector<DebugFile> knownFiles = {});

/// False, with nothing changed, if the library has no unit that `isUsable`.
bool addLibrary(DebugInfo& info, const std::filesystem::path& path);

} // namespace breakpath::debugger
