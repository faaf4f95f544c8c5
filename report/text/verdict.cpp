#include "report/text/verdict.h"

#include "report/text/terminal.h"
#include "suite/files/report.h"
#include "support/size.h"
#include "support/text.h"

#include <algorithm>

#include <fmt/core.h>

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

std::string formatIncompleteness(const std::vector<suite::Incompleteness>& incompleteBecause) {
  std::vector<std::string> lines;
  lines.reserve(incompleteBecause.size());
  for (const suite::Incompleteness& reason : incompleteBecause)
    lines.push_back((reason.location ? shownLocation(*reason.location) + ": " : "") +
                    forTerminal(reason.message));
  return formatList(lines);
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

std::string formatUnchecked(const std::vector<suite::Location>& locations,
                            bool checksInitialization) {
  if (locations.empty()) return "";
  std::vector<std::string> lines(locations.size());
  std::ranges::transform(locations, lines.begin(), shownLocation);
  return fmt::format("Accesses that input does not reach ran unchecked past --access-budget{}:\n",
                     checksInitialization ? ", or native code may have initialised memory" : "") +
         formatList(lines);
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

} // namespace

std::string describeSizes(const interp::InputOptions& input, const Results& results) {
  std::string text = suite::formatRange(input.standardInput);
  text += text == "1" ? " byte of standard input" : " bytes of standard input";
  for (const interp::StringOption& string : input.strings)
    text += fmt::format(", {} of {}", suite::formatRange(string.size),
                        string.name.empty() ? "an argument" : forTerminal(string.name));
  if (results.hasConnections)
    text += fmt::format(", {} of each connection", suite::formatRange(input.connection));
  return text;
}

void printIncompleteness(const std::vector<suite::Incompleteness>& incompleteBecause) {
  fmt::print("{}", formatIncompleteness(incompleteBecause));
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
  const std::string bugs = results.bugs.empty() ? "No bug" : counted(results.bugs.size(), "bug");
  const Style style = !results.bugs.empty()  ? Style::Error
                      : results.isComplete() ? Style::Good
                                             : Style::Warning;
  const std::string remarks =
      formatUnchecked(results.unchecked, options.interpreter.checks.uninitializedRead) +
      formatBuild(results);
  if (results.isComplete())
    return fmt::format("{} The exploration is complete for {}{}.\n",
                       styled(stream, style, bugs + "."),
                       results.isPartial ? "this part of the paths, with " : "",
                       describeSizes(options.interpreter.input, results)) +
           (options.coverage == merge::Coverage::Branch
                ? "At --coverage branch that holds for branches, and bugs may be missed.\n"
                : "") +
           remarks;
  return styled(stream, style, bugs + " so far.") + " The exploration is incomplete:\n" +
         formatIncompleteness(results.incompleteBecause) + formatReach(results.reach) +
         formatConcretizedInput(results.concretizedInput) + remarks;
}

} // namespace breakpath::report
