#pragma once

#include <filesystem>

namespace breakpath::debugger {

/// Looks beside our executable, where it is installed, and where it was built. Throws UserError.
std::filesystem::path findRuntimeLibrary(const std::filesystem::path& name);

} // namespace breakpath::debugger
