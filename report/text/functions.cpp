#include "report/text/functions.h"

#include "report/text/terminal.h"
#include "support/ranking.h"
#include "support/text.h"

#include <array>

#include <fmt/core.h>

namespace breakpath::report {
namespace {

using suite::Coverage;

/// A library can have thousands that the program does not use.
constexpr size_t mostUncalledShown = 10;

FunctionCoverage summarize(const Coverage::FunctionPlace& place,
                           const Coverage::Function& function) {
  FunctionCoverage summary{place};
  function.addTo(summary.reach);
  uint8_t all = 0;
  for (const auto& [line, marks] : function.lines) all |= marks;
  summary.state = all & Coverage::Reached       ? FunctionCoverage::Reached
                  : all & Coverage::Unreachable ? FunctionCoverage::Uncalled
                  : all & Coverage::Delegated   ? FunctionCoverage::Unseen
                                                : FunctionCoverage::NeverReached;
  return summary;
}

} // namespace

std::vector<FunctionCoverage> coverageByFunction(const Coverage& coverage) {
  std::vector<FunctionCoverage> functions;
  for (const auto& [place, function] : coverage.functions)
    if (place.line != 0 && coverage.files.contains(place.file))
      functions.push_back(summarize(place, function));
  sortStably(functions, [](const FunctionCoverage& each) { return each.state; });
  return functions;
}

std::string formatCoverageByFunction(const Coverage& coverage) {
  // In the order of State.
  constexpr std::array headings{"Functions that were never reached", "Functions that were reached",
                                "Functions that may have run natively, unseen",
                                "Functions that no call leads to"};
  std::string text;
  std::array<size_t, headings.size()> counts{};
  for (const auto& [place, state, reach] : coverageByFunction(coverage)) {
    if (counts.at(state)++ == 0) text += fmt::format("{}:\n", headings.at(state));
    if (state == FunctionCoverage::Uncalled && counts.at(state) > mostUncalledShown) continue;
    text +=
        fmt::format("  {:>9} branches {:>9} lines  {} at {}:{}\n",
                    fmt::format("{}/{}", reach.branchesReached, reach.branches),
                    fmt::format("{}/{}", reach.linesReached, reach.lines), forTerminal(place.name),
                    shownPath(coverage.files.at(place.file).path), place.line);
  }
  if (const size_t uncalled = counts[FunctionCoverage::Uncalled]; uncalled > mostUncalledShown)
    text +=
        fmt::format("  and {} more, which the HTML report lists\n", uncalled - mostUncalledShown);
  return text.empty() ? text : text + '\n';
}

} // namespace breakpath::report
