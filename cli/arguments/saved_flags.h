// A suite keeps the flags that it was made with, as they were typed, for `update` and `--resume`.
#pragma once

#include "suite/options.h"

namespace breakpath::cli {

/// Whether a suite keeps this flag of `run`. The program's arguments go by the name `--`.
bool isSaved(const std::string& flag);

/// The flags that `suite` has and `given` lacks, as words of a command line with the program's
/// arguments last. With `isResuming`, throws UserError if `given` would change the paths.
std::vector<std::string> wordsFromSuite(const std::filesystem::path& suite,
                                        const suite::Flags& given, bool isResuming);

} // namespace breakpath::cli
