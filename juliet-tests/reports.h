// The scores of a run, for people and for programs.
#pragma once

#include "juliet-tests/outcome.h"

#include <filesystem>
#include <string>
#include <vector>

namespace breakpath::juliet {

struct Totals {
  size_t cases = 0;
  /// With those that only have an oversized limit.
  size_t detected = 0;
  size_t oversizedLimit = 0;
  size_t notReal = 0;
  size_t missed = 0;
  size_t falseAlarms = 0;
  /// Good programs with no finding that were not explored completely.
  size_t incomplete = 0;
  /// Cases with an error in either program.
  size_t errors = 0;

  void add(const Verdicts& verdicts);
};

Totals totalsOf(const std::vector<Score>& scores);
/// Of the analyses that ended.
double medianSeconds(const std::vector<Score>& scores, Side side);
double cpuSeconds(const std::vector<Score>& scores);

/// A row for each family with a mark for each of its variants, a row for each variant, and the
/// totals. It is safe to print.
std::string formatTable(const std::vector<Score>& scores);
std::string formatJunit(const std::vector<Score>& scores);

/// Writes juliet.json, junit.xml, table.txt and baseline.txt. `selected` is more than the scores if
/// the run was interrupted.
void writeReports(const std::filesystem::path& folder, const std::vector<Score>& scores,
                  size_t selected);

} // namespace breakpath::juliet
