// records/progress.json, which a suite has while it is unfinished or a part of a split run.
#pragma once

#include "suite/suite.h"

#include <filesystem>

namespace breakpath::suite {

std::string formatProgress(const Progress& progress);
/// Throws UserError, naming `file`, if the text is damaged or of a later format.
Progress parseProgress(std::string_view text, const std::filesystem::path& file);

} // namespace breakpath::suite
