// The tracefile of lcov. A count is 1 for what was reached, and what only native runs may have
// reached is left out, as nothing is known of it.
#include "report/formats.h"
#include "report/text/terminal.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::report {
namespace {

using suite::Coverage;

bool isReached(uint8_t marks) { return (marks & Coverage::Reached) != 0; }

std::string formatFunctions(const Coverage& coverage, uint32_t file) {
  // A name stands for one function, and ends at a comma.
  std::map<std::string, std::pair<uint32_t, uint8_t>> functions;
  for (auto each = coverage.functions.lower_bound({file, 1});
       each != coverage.functions.end() && each->first.file == file; ++each) {
    std::string name = forTerminal(each->first.name);
    std::ranges::replace(name, ',', ';');
    if (functions.contains(name)) name += fmt::format(" (line {})", each->first.line);
    functions[name].first = each->first.line;
    for (const auto& [line, marks] : each->second.lines) functions[name].second |= marks;
  }
  std::erase_if(functions, [](const auto& each) { return Coverage::isUnseen(each.second.second); });
  std::string places;
  std::string counts;
  size_t reached = 0;
  for (const auto& [name, function] : functions) {
    places += fmt::format("FN:{},{}\n", function.first, name);
    counts += fmt::format("FNDA:{:d},{}\n", isReached(function.second), name);
    reached += isReached(function.second);
  }
  return fmt::format("{}{}FNF:{}\nFNH:{}\n", places, counts, functions.size(), reached);
}

std::string formatBranches(const Coverage::Function& whole) {
  std::string text;
  size_t found = 0;
  size_t reached = 0;
  std::map<uint32_t, uint32_t> blocks;
  for (const auto& [place, decision] : whole.decisions) {
    const uint32_t block = blocks[place.line]++;
    const bool wasAsked = std::ranges::any_of(decision.branches, isReached);
    for (size_t i = 0; i < decision.branches.size(); ++i) {
      const uint8_t marks = decision.branches[i];
      if (Coverage::isUnseen(marks)) continue;
      text += fmt::format("BRDA:{},{},{},{}\n", place.line, block, i,
                          isReached(marks) ? "1"
                          : wasAsked       ? "0"
                                           : "-");
      ++found;
      reached += isReached(marks);
    }
  }
  return fmt::format("{}BRF:{}\nBRH:{}\n", text, found, reached);
}

std::string formatLines(const Coverage::Function& whole) {
  std::string text;
  size_t found = 0;
  size_t reached = 0;
  for (const auto& [line, marks] : whole.lines) {
    if (Coverage::isUnseen(marks)) continue;
    text += fmt::format("DA:{},{:d}\n", line, isReached(marks));
    ++found;
    reached += isReached(marks);
  }
  return fmt::format("{}LF:{}\nLH:{}\n", text, found, reached);
}

} // namespace

std::string formatLcov(const LoadedSuite& loaded) {
  const Coverage& coverage = loaded.suite.reportData.coverage;
  if (coverage.files.empty())
    throw UserError(fmt::format("{} has no record of coverage", loaded.suite.options.out.string()),
                    "`breakpath update` adds one");
  std::string text;
  for (const auto& [number, file] : coverage.files) {
    if (forTerminal(file.path) != file.path) {
      printWarning(fmt::format("{} is left out, as its name is not plain text", file.path));
      continue;
    }
    const Coverage::Function whole = coverage.ofFile(number);
    text +=
        fmt::format("TN:\nSF:{}\n{}{}{}end_of_record\n", file.path,
                    formatFunctions(coverage, number), formatBranches(whole), formatLines(whole));
  }
  return text;
}

} // namespace breakpath::report
