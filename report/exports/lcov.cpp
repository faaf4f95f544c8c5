// The tracefile of lcov. A count is 1 for what was reached, and what only native runs may have
// reached is left out, as nothing is known of it.
#include "report/formats.h"
#include "report/text/terminal.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

namespace breakpath::report {
namespace {

using suite::Coverage;

bool isReached(uint8_t marks) { return (marks & Coverage::Reached) != 0; }

/// By name, the line and the marks.
using Functions = std::map<std::string, std::pair<uint32_t, uint8_t>>;

/// genhtml takes a function to go on until the next begins, and refuses one that was not reached
/// if a line of it was. That is how a lambda looks within the function around it.
void dropNested(Functions& functions, const Coverage::Function& whole) {
  std::map<uint32_t, uint8_t> starts;
  for (const auto& [name, function] : functions) starts[function.first] |= function.second;
  std::erase_if(functions, [&](const auto& each) {
    const uint32_t start = each.second.first;
    const auto next = starts.upper_bound(start);
    return !isReached(starts[start]) &&
           std::any_of(whole.lines.lower_bound(start),
                       next == starts.end() ? whole.lines.end()
                                            : whole.lines.lower_bound(next->first),
                       [](const auto& line) { return isReached(line.second); });
  });
}

std::string formatFunctions(const Coverage& coverage, uint32_t file,
                            const Coverage::Function& whole) {
  // A name stands for one function, and ends at a comma.
  Functions functions;
  for (auto each = coverage.functions.lower_bound({file, 1});
       each != coverage.functions.end() && each->first.file == file; ++each) {
    std::string name = forTerminal(each->first.name);
    std::ranges::replace(name, ',', ';');
    if (functions.contains(name)) name += fmt::format(" (line {})", each->first.line);
    functions[name].first = each->first.line;
    for (const auto& [line, marks] : each->second.lines) functions[name].second |= marks;
  }
  std::erase_if(functions, [](const auto& each) { return Coverage::isUnseen(each.second.second); });
  dropNested(functions, whole);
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
  std::set<uint32_t> linesWithTakenBranch;
  for (const auto& [place, decision] : whole.decisions)
    if (std::ranges::any_of(decision.branches, isReached)) linesWithTakenBranch.insert(place.line);
  for (const auto& [place, decision] : whole.decisions) {
    // genhtml refuses branches on a line that is left out, and on one that was reached unless one
    // of them was taken. A bug in a condition ends each path before that.
    const auto line = whole.lines.find(place.line);
    if (line == whole.lines.end() || Coverage::isUnseen(line->second) ||
        (isReached(line->second) && !linesWithTakenBranch.contains(place.line)))
      continue;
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
    text += fmt::format("TN:\nSF:{}\n{}{}{}end_of_record\n", file.path,
                        formatFunctions(coverage, number, whole), formatBranches(whole),
                        formatLines(whole));
  }
  return text;
}

} // namespace breakpath::report
