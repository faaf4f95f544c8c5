#include "cli/commands/console.h"

#include "cli/commands/commands.h"
#include "report/text/diagnostic.h"
#include "report/text/terminal.h"
#include "report/text/verdict.h"
#include "support/size.h"
#include "support/stopwatch.h"
#include "support/text.h"

#include <array>
#include <atomic>
#include <cerrno>
#include <cmath>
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

void onSignal(int number) {
  // `timeout` signals its child and then its group, which is one request.
  constexpr std::chrono::milliseconds sameRequest{500};
  static std::array<std::atomic<Clock::time_point>, NSIG> firstSignals;
  const Clock::time_point now = Clock::now();
  if (Clock::time_point first; firstSignals[number].compare_exchange_strong(first, now)) {
    interruptible.interrupt();
  } else if (now - first > sameRequest) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

std::string resumeCommandFor(const RunOptions& options) {
  std::string command = shellWord(program_invocation_name) + " run";
  for (const auto& target : options.targets) command += " " + shellWord(target.string());
  if (options.targets.empty()) command += " PROGRAM";
  return command + " --resume --out " + shellWord(options.out.string());
}

} // namespace

Cancellation& cancellationBySignals() {
  struct sigaction action{};
  action.sa_handler = onSignal;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaction(number, &action, nullptr);
  // The suite matters more than a reader that has left. A handler is not passed on to children.
  std::signal(SIGPIPE, [](int) {});
  return interruptible;
}

void printWarningsOf(RunOptions& options) {
  options.warn = options.sources.warn = options.solver.warn = report::printWarning;
  options.sources.showProgress = report::progressPrinter();
}

analyzer::Callbacks Console::callbacks() {
  return {.found = std::bind_front(&Console::found, this),
          .changedTest = std::bind_front(&Console::changedTest, this),
          .progressed = std::bind_front(&Console::progressed, this)};
}

void Console::found(const suite::Finding& bug) {
  // The verdict lists it.
  if (bug.isSuppressed()) return;
  clearProgress();
  report::print("{}\n", report::formatBug(bug, report::replayCommandFor(bug.test, options_), stdout,
                                          options_));
  std::fflush(stdout);
}

void Console::changedTest(const suite::Finding& bug) {
  clearProgress();
  report::print("{}: the finished exploration has another test for this bug\n  replay: {}\n\n",
                report::shownLocation(bug.location),
                forTerminal(report::replayCommandFor(bug.test, options_)));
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
  report::write(stderr, fmt::format("\r\x1b[?7l{:.0f} of {} s: {}, {} waiting, {}{}\x1b[K\x1b[?7h",
                                    seconds(), options_.limits.seconds,
                                    counted(results.statistics.paths, "path"), pathsWaiting,
                                    counted(results.bugs.size(), "bug"), branches));
  showsProgress_ = true;
}

void Console::clearProgress() {
  if (std::exchange(showsProgress_, false)) report::write(stderr, "\r\x1b[K");
}

double Console::seconds() const { return inSeconds(Clock::now() - start_); }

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
      report::print("  {:<18}{:>9.3f} s\n", part, seconds->second);
  for (const auto& [name, count] : suite::statisticNames)
    report::print("  {:<18}{:>9}\n", name, results.statistics.*count);
}

void Console::printVerdict(const Results& results, bool isWritten) {
  clearProgress();
  report::print("{}", report::formatVerdict(results, options_, stdout));
  if (lacksCoverage(results, options_))
    report::print(
        "{} Only {:.1f}% of the branches were reached, and --min-coverage asks for {}%.\n",
        report::styled(stdout, report::Style::Error, "Too little coverage."),
        std::floor(results.reach.percent() * 10) / 10, options_.leastCoverage);
  if (results.isResumable && isWritten)
    report::print("To go on from here: {}\n", forTerminal(resumeCommandFor(options_)));

  report::print("{} in {:.2f} s{}\n", counted(results.statistics.paths, "path"), seconds(),
                isWritten ? fmt::format("; {} in {}", counted(results.statistics.tests, "test"),
                                        forTerminal(options_.out.string()))
                          : "");
  if (options_.showsStatistics) printStatistics(results);
  report::print("{}\n", report::styled(stdout, report::Style::Faint,
                                       "Limits: " + report::describeLimits(options_.limits)));
}

} // namespace breakpath::cli
