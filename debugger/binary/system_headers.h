#pragma once

#include <filesystem>

namespace breakpath::debugger {

/// By its path alone, for a file that only debug info or a compiler's list names.
bool isSystemHeader(const std::filesystem::path& file);

} // namespace breakpath::debugger
