#include "report/text/function_table.h"

#include "report/text/terminal.h"
#include "report/text/verdict.h"
#include "suite/files/layout.h"
#include "suite/remedies.h"
#include "support/size.h"
#include "support/text.h"

#include <set>

#include <fmt/core.h>

namespace breakpath::report {
namespace {

std::string findingsOf(const suite::Results& results) {
  std::string text;
  for (const suite::Finding& bug : results.bugs)
    text += fmt::format("{}{} at {}:{}{}", text.empty() ? "" : ", ", nameOf(bug.kind),
                        shownPath(bug.location.file), bug.location.caret.line,
                        bug.isSuppressed() ? " (suppressed)" : "");
  return text.empty() ? "none" : text;
}

std::string formatRemedies(const std::filesystem::path& suite,
                           const std::vector<suite::FunctionEntry>& entries) {
  std::set<std::string_view> remedies;
  std::string text, example;
  for (const suite::FunctionEntry& entry : entries) {
    if (entry.obstacle.empty()) {
      if (example.empty() && !suite::layout::readResults(suite / entry.folder).isComplete())
        example = suite / entry.folder;
      continue;
    }
    const std::string_view remedy =
        suite::remedyFor({suite::Incompleteness::Unsupported, entry.obstacle});
    if (remedies.insert(remedy).second)
      text += fmt::format("For `{}` and its like: {}\n", forTerminal(entry.function), remedy);
  }
  if (example.empty()) return text;
  return text +
         fmt::format("To see why a function is incomplete, and the remedy: breakpath report {}\n",
                     forTerminal(shellWord(example)));
}

} // namespace

std::string formatFunctionTable(const std::filesystem::path& suite,
                                const std::vector<suite::FunctionEntry>& entries,
                                std::FILE* stream) {
  constexpr size_t widestColumn = 48;
  size_t width = std::string_view("Function").size();
  for (const suite::FunctionEntry& entry : entries)
    width = std::max(width, std::min(entry.function.size(), widestColumn));
  const auto row = [&](const std::string& function, std::string_view verdict,
                       const std::string& branches, const std::string& findings) {
    return fmt::format("{:{}}  {:12}  {:>12}  {}", function, width, verdict, branches, findings);
  };
  std::string text =
      styled(stream, Style::Bold, row("Function", "Verdict", "Branches", "Findings")) + '\n';
  size_t complete = 0, incomplete = 0, faulty = 0;
  for (const suite::FunctionEntry& entry : entries) {
    const std::string name = forTerminal(entry.function);
    if (!entry.obstacle.empty()) {
      text += styled(stream, Style::Warning,
                     row(name, "not analyzed", "", forTerminal(entry.obstacle))) +
              '\n';
      continue;
    }
    const suite::Results results = suite::layout::readResults(suite / entry.folder);
    ++(results.isComplete() ? complete : incomplete);
    faulty += results.openBugs() > 0;
    const std::string line =
        row(name, results.isComplete() ? "complete" : "incomplete",
            fmt::format("{} of {}", results.reach.branchesReached, results.reach.branches),
            findingsOf(results));
    text += (results.openBugs() == 0 ? line : styled(stream, Style::Error, line)) + '\n';
  }
  text += fmt::format("{}: {} complete, {} incomplete, {} not analyzed; {} with findings.\n",
                      counted(entries.size(), "function"), complete, incomplete,
                      entries.size() - complete - incomplete, faulty);
  return text + formatRemedies(suite, entries) +
         formatUnusedSuppressions(suite::layout::readResults(suite));
}

} // namespace breakpath::report
