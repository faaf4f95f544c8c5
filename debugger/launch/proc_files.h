// A process's files under /proc. If it is gone, they are empty.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace breakpath::debugger {

std::filesystem::path procPath(int pid, const std::filesystem::path& name);
std::string readProcFile(int pid, const std::filesystem::path& name);

/// The number after `label` at the start of a line, or zero.
uint64_t numberAfter(const std::string& text, std::string_view label, int base);

/// The bit of `signal` in the kernel's sets of signals.
constexpr uint64_t signalBit(int signal) { return uint64_t{1} << (signal - 1); }

} // namespace breakpath::debugger
