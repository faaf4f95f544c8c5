// Harnesses written for other tools call functions that the tool is to define. The runtime defines
// them, and replaces any definition that the program has.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace breakpath::debugger {

bool isHarnessFunction(std::string_view name);

/// What Clang needs in order to read a `.i` file that GCC has preprocessed, as those of SV-COMP.
/// Nothing for any other file.
std::vector<std::string> flagsForPreprocessed(const std::filesystem::path& source);

// These lie beside the runtime. They throw UserError if they are missing.

/// Holds klee/klee.h and breakpath/fuzzer_main.c.
std::filesystem::path harnessIncludeFolder();
/// What a harness is linked with.
std::filesystem::path harnessLibrary();

} // namespace breakpath::debugger
