// report.json, which docs/formats.md describes.
#pragma once

#include "suite/options.h"
#include "suite/results.h"

#include <filesystem>
#include <string>
#include <vector>

namespace breakpath::suite {

struct Report {
  Results results;
  /// Relative to the suite.
  std::vector<std::string> tests;
  Flags flags;
  bool hasProgress = false;
  /// When it is read: the targets, compiler flags, sizes of input, coverage and limits.
  RunOptions options;
};

std::string formatReport(const Report& report, const RunOptions& options);
/// Throws UserError, naming `file`, if the text is not a report of a known format.
Report parseReport(std::string_view text, const std::filesystem::path& file);

/// "4" or "0..64".
std::string formatRange(const interp::SizeRange& range);

} // namespace breakpath::suite
