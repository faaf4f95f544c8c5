#include "cli/console.h"

#include "analyzer/suite/report.h"
#include "cli/commands.h"
#include "cli/diagnostic.h"
#include "cli/terminal.h"
#include "support/size.h"
#include "support/text.h"

#include <cerrno>
#include <csignal>

#include <fmt/core.h>

namespace breakpath::cli {
namespace {

using analyzer::Results;
using analyzer::RunOptions;
using Clock = Cancellation::Clock;

constexpr size_t mostLinesShown = 10;

/// A signal handler has no other way to reach it.
Cancellation interruptible;

std::string describeSizes(const interp::InputOptions& input) {
  std::string text = analyzer::formatRange(input.standardInput) + " bytes of standard input";
  for (const interp::StringOption& string : input.strings)
    text += fmt::format(", {} of {}", analyzer::formatRange(string.size),
                        string.name.empty() ? "an argument" : forTerminal(string.name));
  return text;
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
  fmt::print("{}\n", formatBug(bug, replayCommandFor(bug)));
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

std::string Console::replayCommandFor(const analyzer::Bug& bug) const {
  std::string command = fmt::format("{} replay {}", shellWord(program_invocation_name),
                                    shellWord((options_.out / bug.test).string()));
  for (const auto& target : options_.targets) command += " " + shellWord(target.string());
  if (options_.targets[0].extension() == ".c")
    for (const std::string& flag : options_.sources.flags)
      command += " --cflags=" + shellWord(shellWord(flag));
  return command;
}

void printList(const std::vector<std::string>& lines) {
  for (size_t i = 0; i < std::min(lines.size(), mostLinesShown); ++i)
    fmt::print("  {}\n", lines[i]);
  if (lines.size() > mostLinesShown)
    fmt::print("  and {} more in report.json\n", lines.size() - mostLinesShown);
}

void printShortfalls(const std::vector<analyzer::Shortfall>& shortfalls) {
  std::vector<std::string> lines;
  lines.reserve(shortfalls.size());
  for (const analyzer::Shortfall& shortfall : shortfalls)
    lines.push_back((shortfall.location ? shownLocation(*shortfall.location) + ": " : "") +
                    forTerminal(shortfall.message));
  printList(lines);
}

void Console::printVerdict(const Results& results, bool isWritten) {
  clearProgress();
  const std::string bugs = results.bugs.empty() ? "No bug" : counted(results.bugs.size(), "bug");
  const Style style = !results.bugs.empty()  ? Style::Error
                      : results.isComplete() ? Style::Good
                                             : Style::Warning;
  if (results.isComplete())
    fmt::print("{} The exploration is complete for {}{}.\n", styled(stdout, style, bugs + "."),
               results.isPartial ? "this part of the paths, with " : "",
               describeSizes(options_.interpreter.input));
  else
    fmt::print("{} The exploration is incomplete:\n", styled(stdout, style, bugs + " so far."));
  printShortfalls(results.shortfalls);
  if (results.isResumable && isWritten) fmt::print("`breakpath run --resume` goes on from here.\n");

  if (!results.unchecked.empty())
    fmt::print("Accesses that input does not reach ran unchecked past --access-budget:\n");
  std::vector<std::string> lines;
  lines.reserve(results.unchecked.size());
  for (const analyzer::Location& location : results.unchecked)
    lines.push_back(shownLocation(location));
  printList(lines);

  const analyzer::Limits& limits = options_.limits;
  fmt::print("{} in {:.2f} s{}\n", counted(results.statistics.paths, "path"), seconds(),
             isWritten ? fmt::format("; {} in {}", counted(results.statistics.tests, "test"),
                                     forTerminal(options_.out.string()))
                       : "");
  fmt::print("{}\n",
             styled(stdout, Style::Faint,
                    fmt::format("Limits: {} s, depth {}, {}, {}", limits.seconds, limits.depth,
                                counted(limits.paths, "path"), formatSize(limits.memory))));
}

int exitStatusOf(const Results& results) {
  return !results.bugs.empty() ? foundBug : results.isComplete() ? clean : incomplete;
}

} // namespace breakpath::cli
