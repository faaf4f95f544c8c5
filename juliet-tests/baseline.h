// The verdicts of a run as short text, which later runs are held against. A line is a family, the
// verdicts of the bad and the good program, and the flow variants that got them:
//
//   CWE121_Title__family detected clean 01-18,21,22
#pragma once

#include "juliet-tests/outcome.h"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace breakpath::juliet {

/// By the name of the case.
using Baseline = std::map<std::string, Verdicts>;

std::string formatBaseline(const std::vector<Score>& scores);
/// Also reads a juliet.json. Throws UserError.
Baseline readBaseline(const std::filesystem::path& file);

struct Comparison {
  /// Each names its case and both verdicts.
  std::vector<std::string> regressions;
  size_t improved = 0;
  /// Cases that the baseline lacks. They regress if they do not pass.
  size_t added = 0;
};

Comparison compare(const std::vector<Score>& scores, const Baseline& baseline);

} // namespace breakpath::juliet
