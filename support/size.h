// Amounts as people write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace breakpath {

/// "1 path", "2 paths".
std::string counted(uint64_t count, std::string_view noun);

/// Digits, and perhaps K, M or G for powers of 1024, with or without a B or iB.
std::optional<uint64_t> parseSize(std::string_view text);
std::string formatSize(uint64_t bytes);

/// The most bytes that this process has had in memory. Takes a system call.
uint64_t peakMemory();

} // namespace breakpath
