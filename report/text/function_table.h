#pragma once

#include "suite/files/function_files.h"

#include <cstdio>

namespace breakpath::report {

/// The verdict, the coverage and the findings of each function of a suite, and their sums. It has
/// colours if they suit `stream`.
std::string formatFunctionTable(const std::filesystem::path& suite,
                                const std::vector<suite::FunctionEntry>& entries,
                                std::FILE* stream);

} // namespace breakpath::report
