#include "report/text/verdict.h"

#include "debugger/runtime/protocol.h"
#include "report/text/diagnostic.h"
#include "report/text/terminal.h"
#include "suite/calls/driver.h"
#include "suite/files/report.h"
#include "suite/remedies.h"
#include "suite/test.h"
#include "support/size.h"
#include "support/text.h"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>
#include <fmt/format.h>

namespace breakpath::report {
namespace {

using suite::Results;
using suite::RunOptions;

constexpr size_t mostLinesShown = 10;

std::string formatList(const std::vector<std::string>& lines) {
  std::string text;
  for (size_t i = 0; i < std::min(lines.size(), mostLinesShown); ++i)
    text += fmt::format("  {}\n", lines[i]);
  if (lines.size() > mostLinesShown)
    text += fmt::format("  and {} more in report.json\n", lines.size() - mostLinesShown);
  return text;
}

std::string formatConcretizedInput(const std::vector<suite::ConcretizedInput>& functions) {
  if (functions.empty()) return "";
  std::vector<std::string> lines;
  lines.reserve(functions.size());
  for (const suite::ConcretizedInput& each : functions)
    lines.push_back(fmt::format("`{}`: {} in {}", forTerminal(each.function),
                                counted(each.bytes, "byte"), counted(each.calls, "call")));
  return "The most input was concretized for these functions without source:\n" + formatList(lines);
}

/// What has held an unfinished run back.
std::string formatObstacles(const Results& results) {
  constexpr size_t mostShown = 3;
  std::vector<std::string> lines, branches;
  for (const suite::ExpensiveLine& each : results.expensiveLines | std::views::take(mostShown))
    lines.push_back(fmt::format("{}:{}: {:.1f} s in {} hard {}", shownPath(each.location.file),
                                each.location.caret.line,
                                static_cast<double>(each.milliseconds) / 1000, each.queries,
                                each.queries == 1 ? "query" : "queries"));
  for (const suite::BlockingBranch& each : results.blockingBranches | std::views::take(mostShown))
    branches.push_back(fmt::format("{}: {}, with {} behind it", shownLocation(each.location),
                                   forTerminal(each.what), counted(each.statements, "statement")));
  return (lines.empty() ? "" : "The solver spent most on these lines:\n" + formatList(lines)) +
         (branches.empty()
              ? ""
              : "No input took these branches, which hide the most code:\n" + formatList(branches));
}

std::string formatBuild(const Results& results) {
  std::vector<std::string> notes, findings;
  notes.reserve(results.buildNotes.size());
  for (const debugger::BuildNote& note : results.buildNotes)
    notes.push_back(forTerminal(note.message));
  for (const suite::Finding& bug : results.bugs)
    if (!bug.inOwnBinary.empty())
      findings.push_back(
          fmt::format("{}: {}", shownLocation(bug.location), forTerminal(bug.inOwnBinary)));
  return (notes.empty() ? "" : "About the build:\n" + formatList(notes)) +
         (findings.empty() ? "" : "With the input of each bug:\n" + formatList(findings));
}

std::string formatSuppressedBugs(const Results& results) {
  std::string text;
  for (const suite::Finding& bug : results.bugs)
    if (bug.isSuppressed())
      text += fmt::format("{}  {}: {}: {}\n", text.empty() ? "Suppressed:\n" : "",
                          shownLocation(bug.location), nameOf(bug.kind),
                          forTerminal(bug.suppressedBecause));
  return text;
}

std::string describeString(const interp::StringOption& string) {
  const std::string size = suite::formatRange(string.size);
  if (string.channel == debugger::Channel::Argument) return size + " of an argument";
  return fmt::format("{} of {}{}", size,
                     string.name == debugger::fileOfArgument ? "the file that an argument names"
                                                             : forTerminal(string.name),
                     string.isOptional() ? " (or none)" : "");
}

/// What "No bug" does not speak of.
std::string formatScope(const RunOptions& options) {
  std::vector<std::string_view> off;
  for (const auto& [name, check] : interp::checkNames)
    if (!(options.interpreter.checks.*check) && check != &interp::Checks::uninitializedRead)
      off.push_back(name);
  const auto chosen = options.flags.find("--inputs");
  const bool isNamed = chosen != options.flags.end() && chosen->second.back() == "named";
  return fmt::format(
             "Left as they are: {}{}.\n", options.arguments.empty() ? "" : "the given arguments, ",
             isNamed ? "variables, files and clocks that no flag names" : "files that exist") +
         (off.empty() ? "" : fmt::format("Not looked for: {} (--check).\n", fmt::join(off, ", ")));
}

} // namespace

std::string formatUnusedSuppressions(const Results& results) {
  std::string text;
  for (const std::string& entry : results.unusedSuppressions)
    text += fmt::format("  {}\n", forTerminal(entry));
  return text.empty() ? "" : "No finding matches these suppressions:\n" + text;
}

std::string describeInputs(const RunOptions& options, const Results& results) {
  if (!options.driver && options.flags.contains("--function"))
    return "the calls that are assumed for each function";
  interp::InputOptions input = options.interpreter.input;
  std::string text = suite::formatRange(input.standardInput);
  text += text == "1" ? " byte of standard input" : " bytes of standard input";
  if (options.driver) {
    text = fmt::format("every call of `{}`{}", forTerminal(options.driver->plan.function),
                       options.driver->plan.assumptions.empty() ? "" : " that is as assumed");
    for (const suite::Slot& slot : options.driver->plan.slots)
      std::erase_if(input.strings,
                    [&](const auto& each) { return !slot.file.empty() && each.name == slot.file; });
  }
  const auto isSpare = [](const interp::StringOption& each) {
    return each.channel == debugger::Channel::Argument && each.isOptional();
  };
  for (const interp::StringOption& string : input.strings)
    if (!isSpare(string)) text += ", " + describeString(string);
  if (const auto spare = std::ranges::find_if(input.strings, isSpare); spare != input.strings.end())
    text += fmt::format(", {} of each of up to {}", suite::formatRange(spare->size),
                        counted(std::ranges::count_if(input.strings, isSpare), "argument"));
  if (results.hasConnections)
    text += fmt::format(", {} of each connection", suite::formatRange(input.connection));
  for (const std::string& function : input.functions)
    if (function != runtime::allocationFunction)
      text += fmt::format(", any result of `{}`", forTerminal(suite::shownFunction(function)));
  return text;
}

std::string describeLimits(const suite::Limits& limits) {
  return fmt::format("{} s, depth {}, {}, {}", limits.seconds, limits.depth,
                     counted(limits.paths, "path"), formatSize(limits.memory));
}

std::string formatAssumptions(const RunOptions& options) {
  std::string text;
  for (const std::string& line : assumptionLines(options)) text += fmt::format("  {}\n", line);
  return text.empty() ? "" : "Assumed:\n" + text;
}

/// Reasons that have one remedy stand together, so that many of one sort hide no other.
std::string formatIncompleteness(const std::vector<suite::Incompleteness>& incompleteBecause) {
  std::vector<std::pair<std::string_view, std::vector<std::string>>> groups;
  for (const suite::Incompleteness& reason : incompleteBecause) {
    const std::string_view remedy = suite::remedyFor(reason);
    auto group = std::ranges::find(groups, remedy, [](const auto& each) { return each.first; });
    if (group == groups.end()) group = groups.insert(group, {remedy, {}});
    group->second.push_back((reason.location ? shownLocation(*reason.location) + ": " : "") +
                            forTerminal(reason.message));
  }
  std::string text;
  for (const auto& [remedy, lines] : groups)
    text += fmt::format("{}    remedy: {}\n", formatList(lines), remedy);
  return text;
}

std::string formatReach(const suite::Reach& reach) {
  if (reach.lines == 0) return "";
  std::string text = "Reached ";
  if (reach.branches > 0)
    text += fmt::format("{} of {} branches ({}%) and ", reach.branchesReached, reach.branches,
                        100 * reach.branchesReached / reach.branches);
  text += fmt::format("{} of {}.", reach.linesReached, counted(reach.lines, "line"));
  if (reach.branchesUnseen > 0)
    text +=
        fmt::format(" Native runs may have taken {} more of the branches.", reach.branchesUnseen);
  return text + '\n';
}

std::string formatVerdict(const Results& results, const RunOptions& options, std::FILE* stream) {
  const size_t open = results.openBugs();
  std::string bugs = open == 0 ? "No bug" : counted(open, "bug");
  if (open < results.bugs.size())
    bugs += fmt::format(" besides {} suppressed", results.bugs.size() - open);
  const Style style = open > 0 ? Style::Error : results.isComplete() ? Style::Good : Style::Warning;
  // An entry that one function does not need may be there for another.
  const std::string remarks = formatAssumptions(options) + formatBuild(results) +
                              formatSuppressedBugs(results) +
                              (options.driver ? "" : formatUnusedSuppressions(results));
  if (results.isComplete())
    return fmt::format("{} The exploration is complete for {}{}.\n",
                       styled(stream, style, bugs + "."),
                       results.isPartial ? "this part of the paths, with " : "",
                       describeInputs(options, results)) +
           (open == 0 ? formatScope(options) : "") +
           (options.coverage == merge::Coverage::Branch
                ? "At --coverage branch that holds for branches, and bugs may be missed.\n"
                : "") +
           remarks;
  return styled(stream, style, bugs + " so far.") + " The exploration is incomplete:\n" +
         formatIncompleteness(results.incompleteBecause) + formatReach(results.reach) +
         formatObstacles(results) + formatConcretizedInput(results.concretizedInput) + remarks;
}

} // namespace breakpath::report
