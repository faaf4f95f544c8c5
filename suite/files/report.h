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
  /// From the suite's folder, and a file that it holds. Empty where paths are absolute.
  std::filesystem::path sourceRoot;
  std::string firstSource;
};

/// Visits each value that the user gave, and that may therefore hold a path.
void forEachValue(Flags& flags, RunOptions& options,
                  const std::function<void(std::string&)>& visit);

std::string formatReport(const Report& report, const RunOptions& options);
/// Throws UserError, naming `file`, if the text is not a report of a known format.
Report parseReport(std::string_view text, const std::filesystem::path& file);

/// "4" or "0..64".
std::string formatRange(const interp::SizeRange& range);

} // namespace breakpath::suite
