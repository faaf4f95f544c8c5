// Inputs that the user already has, which exploration follows before all others.
#pragma once

#include "debugger/input.h"
#include "interp/state/options.h"

#include <filesystem>
#include <vector>

namespace breakpath::suite {

/// Each path is a test, a suite, a ktest, a raw file, or a folder of those such as a fuzzer's
/// corpus. A raw file stands for the first file that is input, or else for standard input. Throws
/// UserError.
std::vector<debugger::Input> readSeeds(const std::vector<std::filesystem::path>& paths,
                                       const interp::InputOptions& options);

} // namespace breakpath::suite
