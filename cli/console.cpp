#include "cli/console.h"

#include "analyzer/target.h"
#include "cli/diagnostic.h"
#include "cli/terminal.h"
#include "cli/verdict.h"
#include "support/size.h"
#include "support/text.h"

#include <cerrno>
#include <csignal>
#include <utility>

#include <fmt/core.h>

namespace breakpath::cli {
namespace {

using analyzer::Results;
using analyzer::RunOptions;
using Clock = Cancellation::Clock;

/// A signal handler has no other way to reach it.
Cancellation interruptible;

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
  if (analyzer::isSourceFile(options.targets[0]))
    for (const std::string& flag : options.sources.flags)
      command += " --cflags=" + shellWord(shellWord(flag));
  return command;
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

} // namespace breakpath::cli
