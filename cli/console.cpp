#include "cli/console.h"

#include "analyzer/suite/report.h"
#include "cli/commands.h"
#include "cli/diagnostic.h"
#include "cli/terminal.h"
#include "support/size.h"
#include "support/text.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <utility>

#include <fmt/core.h>

namespace breakpath::cli {
namespace {

using analyzer::Results;
using analyzer::RunOptions;
using Clock = Cancellation::Clock;

constexpr size_t mostLinesShown = 10;

/// A signal handler has no other way to reach it.
Cancellation interruptible;

std::string formatList(const std::vector<std::string>& lines) {
  std::string text;
  for (size_t i = 0; i < std::min(lines.size(), mostLinesShown); ++i)
    text += fmt::format("  {}\n", lines[i]);
  if (lines.size() > mostLinesShown)
    text += fmt::format("  and {} more in report.json\n", lines.size() - mostLinesShown);
  return text;
}

std::string formatShortfalls(const std::vector<analyzer::Shortfall>& shortfalls) {
  std::vector<std::string> lines;
  lines.reserve(shortfalls.size());
  for (const analyzer::Shortfall& shortfall : shortfalls)
    lines.push_back((shortfall.location ? shownLocation(*shortfall.location) + ": " : "") +
                    forTerminal(shortfall.message));
  return formatList(lines);
}

std::string formatFixedInput(const std::vector<analyzer::FixedInput>& functions) {
  if (functions.empty()) return "";
  std::vector<std::string> lines;
  lines.reserve(functions.size());
  for (const analyzer::FixedInput& each : functions)
    lines.push_back(fmt::format("`{}`: {} in {}", forTerminal(each.function),
                                counted(each.bytes, "byte"), counted(each.calls, "call")));
  return "The most input was fixed for these functions without source:\n" + formatList(lines);
}

std::string formatUnchecked(const std::vector<analyzer::Location>& locations) {
  if (locations.empty()) return "";
  std::vector<std::string> lines(locations.size());
  std::ranges::transform(locations, lines.begin(), shownLocation);
  return "Accesses that input does not reach ran unchecked past --access-budget:\n" +
         formatList(lines);
}

} // namespace

Cancellation& cancellationBySignals() {
  struct sigaction action{};
  action.sa_handler = [](int) { interruptible.interrupt(); };
  action.sa_flags = SA_RESTART | SA_RESETHAND;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaction(number, &action, nullptr);
  return interruptible;
}

void printWarningsOf(RunOptions& options) {
  options.warn = options.sources.warn = options.solver.warn = printWarning;
}

void Console::found(const analyzer::Bug& bug) {
  clearProgress();
  fmt::print("{}\n", formatBug(bug, replayCommandFor(bug, options_)));
  std::fflush(stdout);
}

void Console::progressed(const Results& results, size_t pathsWaiting) {
  if (!isTerminal(stderr) || seconds() < 0.5) return;
  fmt::print(stderr, "\r{:.0f} of {} s: {}, {} waiting, {}\x1b[K", seconds(),
             options_.limits.seconds, counted(results.statistics.paths, "path"), pathsWaiting,
             counted(results.bugs.size(), "bug"));
  showsProgress_ = true;
}

void Console::clearProgress() {
  if (std::exchange(showsProgress_, false)) fmt::print(stderr, "\r\x1b[K");
}

double Console::seconds() const {
  return std::chrono::duration<double>(Clock::now() - start_).count();
}

std::string replayCommandFor(const analyzer::Bug& bug, const RunOptions& options) {
  std::string command = fmt::format("{} replay {}", shellWord(program_invocation_name),
                                    shellWord((options.out / bug.test).string()));
  if (options.targets.empty()) return command + " PROGRAM";
  for (const auto& target : options.targets) command += " " + shellWord(target.string());
  const std::filesystem::path extension = options.targets[0].extension();
  if (extension == ".c" || extension == ".cc" || extension == ".cpp" || extension == ".cxx")
    for (const std::string& flag : options.sources.flags)
      command += " --cflags=" + shellWord(shellWord(flag));
  return command;
}

std::string describeSizes(const interp::InputOptions& input) {
  std::string text = analyzer::formatRange(input.standardInput) + " bytes of standard input";
  for (const interp::StringOption& string : input.strings)
    text += fmt::format(", {} of {}", analyzer::formatRange(string.size),
                        string.name.empty() ? "an argument" : forTerminal(string.name));
  return text;
}

void printList(const std::vector<std::string>& lines) { fmt::print("{}", formatList(lines)); }

void printShortfalls(const std::vector<analyzer::Shortfall>& shortfalls) {
  fmt::print("{}", formatShortfalls(shortfalls));
}

std::string formatReach(const analyzer::Reach& reach) {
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
  if (results.isComplete())
    return fmt::format("{} The exploration is complete for {}{}.\n",
                       styled(stream, style, bugs + "."),
                       results.isPartial ? "this part of the paths, with " : "",
                       describeSizes(options.interpreter.input)) +
           formatUnchecked(results.unchecked);
  return styled(stream, style, bugs + " so far.") + " The exploration is incomplete:\n" +
         formatShortfalls(results.shortfalls) + formatReach(results.reach) +
         formatFixedInput(results.fixedInput) + formatUnchecked(results.unchecked);
}

static void printStatistics(const Results& results) {
  for (const auto& [name, part] : {std::pair{"startup", "start-up"},
                                   {"static", "static pass"},
                                   {"debugger", "debugger"},
                                   {"native", "native execution"},
                                   {"interpreter", "interpretation"},
                                   {"solver", "solver"},
                                   {"writing", "writing"}})
    if (const auto seconds = results.seconds.find(name); seconds != results.seconds.end())
      fmt::print("  {:<18}{:>9.3f} s\n", part, seconds->second);
  for (const auto& [name, count] : analyzer::statisticNames)
    fmt::print("  {:<18}{:>9}\n", name, results.statistics.*count);
}

void Console::printVerdict(const Results& results, bool isWritten) {
  clearProgress();
  fmt::print("{}", formatVerdict(results, options_, stdout));
  if (results.isResumable && isWritten) fmt::print("`breakpath run --resume` goes on from here.\n");

  const analyzer::Limits& limits = options_.limits;
  fmt::print("{} in {:.2f} s{}\n", counted(results.statistics.paths, "path"), seconds(),
             isWritten ? fmt::format("; {} in {}", counted(results.statistics.tests, "test"),
                                     forTerminal(options_.out.string()))
                       : "");
  if (options_.showsStatistics) printStatistics(results);
  fmt::print("{}\n",
             styled(stdout, Style::Faint,
                    fmt::format("Limits: {} s, depth {}, {}, {}", limits.seconds, limits.depth,
                                counted(limits.paths, "path"), formatSize(limits.memory))));
}

int exitStatusOf(const Results& results) {
  return !results.bugs.empty() ? foundBug : results.isComplete() ? clean : incomplete;
}

} // namespace breakpath::cli
