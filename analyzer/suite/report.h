// report.json, which docs/formats.md describes.
#pragma once

#include "analyzer/options.h"
#include "analyzer/results.h"

#include <filesystem>
#include <string>
#include <vector>

namespace breakpath::analyzer {

/// `tests` are relative to the suite.
std::string formatReport(const Results& results, const RunOptions& options,
                         const std::vector<std::string>& tests);

/// Throws UserError if the file is not a report of a known format.
std::vector<std::string> readTestList(const std::filesystem::path& report);

/// "4" or "0..64".
std::string formatRange(const interp::SizeRange& range);

} // namespace breakpath::analyzer
