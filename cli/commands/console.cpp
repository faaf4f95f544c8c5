#include "cli/commands/console.h"

#include "report/text/diagnostic.h"
#include "report/text/terminal.h"
#include "report/text/verdict.h"
#include "support/size.h"
#include "support/text.h"

#include <csignal>
#include <utility>

#include <fmt/core.h>

namespace breakpath::cli {
namespace {

using suite::Results;
using suite::RunOptions;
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
  options.warn = options.sources.warn = options.solver.warn = report::printWarning;
  options.sources.showProgress = report::progressPrinter();
}

analyzer::Callbacks Console::callbacks() {
  return {std::bind_front(&Console::found, this), std::bind_front(&Console::changedTest, this),
          std::bind_front(&Console::progressed, this)};
}

void Console::found(const suite::Finding& bug) {
  clearProgress();
  fmt::print("{}\n",
             report::formatBug(bug, report::replayCommandFor(bug, options_), stdout, options_));
  std::fflush(stdout);
}

void Console::changedTest(const suite::Finding& bug) {
  clearProgress();
  fmt::print("{}: the finished exploration has another test for this bug\n  replay: {}\n\n",
             report::shownLocation(bug.location),
             forTerminal(report::replayCommandFor(bug, options_)));
}

void Console::progressed(const Results& results, size_t pathsWaiting) {
  const suite::Reach& reach = results.reach;
  if (reach.branchesReached > branchesReached_) {
    branchesReached_ = reach.branchesReached;
    lastNewBranch_ = seconds();
  }
  if (!report::isTerminal(stderr) || seconds() < 0.5) return;
  const std::string branches =
      reach.branches == 0
          ? ""
          : fmt::format("; {} of {} branches, the last {:.0f} s ago", branchesReached_,
                        reach.branches, seconds() - lastNewBranch_);
  // A line that wraps could not be written over.
  fmt::print(stderr, "\r\x1b[?7l{:.0f} of {} s: {}, {} waiting, {}{}\x1b[K\x1b[?7h", seconds(),
             options_.limits.seconds, counted(results.statistics.paths, "path"), pathsWaiting,
             counted(results.bugs.size(), "bug"), branches);
  showsProgress_ = true;
}

void Console::clearProgress() {
  if (std::exchange(showsProgress_, false)) fmt::print(stderr, "\r\x1b[K");
}

double Console::seconds() const {
  return std::chrono::duration<double>(Clock::now() - start_).count();
}

static void printStatistics(const Results& results) {
  for (const auto& [name, part] : {std::pair{"startup", "start-up"},
                                   {"static", "static pass"},
                                   {"debugger", "debugger"},
                                   {"native", "native execution"},
                                   {"interpreter", "interpretation"},
                                   {"solver", "solver"},
                                   {"instrumenting", "instrumenting"},
                                   {"fuzzing", "fuzzing"},
                                   {"writing", "writing"}})
    if (const auto seconds = results.seconds.find(name); seconds != results.seconds.end())
      fmt::print("  {:<18}{:>9.3f} s\n", part, seconds->second);
  for (const auto& [name, count] : suite::statisticNames)
    fmt::print("  {:<18}{:>9}\n", name, results.statistics.*count);
}

void Console::printVerdict(const Results& results, bool isWritten) {
  clearProgress();
  fmt::print("{}", report::formatVerdict(results, options_, stdout));
  if (results.isResumable && isWritten) fmt::print("`breakpath run --resume` goes on from here.\n");

  const suite::Limits& limits = options_.limits;
  fmt::print("{} in {:.2f} s{}\n", counted(results.statistics.paths, "path"), seconds(),
             isWritten ? fmt::format("; {} in {}", counted(results.statistics.tests, "test"),
                                     forTerminal(options_.out.string()))
                       : "");
  if (options_.showsStatistics) printStatistics(results);
  fmt::print("{}\n", report::styled(stdout, report::Style::Faint,
                                    fmt::format("Limits: {} s, depth {}, {}, {}", limits.seconds,
                                                limits.depth, counted(limits.paths, "path"),
                                                formatSize(limits.memory))));
}

} // namespace breakpath::cli
