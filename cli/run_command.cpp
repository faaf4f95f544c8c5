#include "analyzer/run.h"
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
Cancellation* interruptible = nullptr;

/// The first signal ends the run in good order, and a second ends it at once.
void interruptOnSignals(Cancellation& cancellation) {
  interruptible = &cancellation;
  struct sigaction action{};
  action.sa_handler = [](int) { interruptible->interrupt(); };
  action.sa_flags = SA_RESTART | SA_RESETHAND;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaction(number, &action, nullptr);
}

class Console final : public analyzer::Observer {
public:
  explicit Console(const RunOptions& options) : options_(options) {}

  void found(const analyzer::Bug& bug) override {
    clearProgress();
    fmt::print("{}\n", formatBug(bug, replayCommandFor(bug)));
    std::fflush(stdout);
  }

  void progressed(const Results& results, size_t pathsWaiting) override {
    if (!isTerminal(stderr) || seconds() < 0.5) return;
    fmt::print(stderr, "\r{:.0f} of {} s: {}, {} waiting, {}\x1b[K", seconds(),
               options_.limits.seconds, counted(results.statistics.paths, "path"), pathsWaiting,
               counted(results.bugs.size(), "bug"));
    showsProgress_ = true;
  }

  void clearProgress() {
    if (std::exchange(showsProgress_, false)) fmt::print(stderr, "\r\x1b[K");
  }

  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

private:
  std::string replayCommandFor(const analyzer::Bug& bug) const {
    std::string command = fmt::format("{} replay {}", shellWord(program_invocation_name),
                                      shellWord((options_.out / bug.test).string()));
    for (const auto& target : options_.targets) command += " " + shellWord(target.string());
    if (options_.targets[0].extension() == ".c")
      for (const std::string& flag : options_.sources.flags)
        command += " --cflags=" + shellWord(shellWord(flag));
    return command;
  }

  const RunOptions& options_;
  Clock::time_point start_ = Clock::now();
  bool showsProgress_ = false;
};

void printList(const std::vector<std::string>& lines) {
  for (size_t i = 0; i < std::min(lines.size(), mostLinesShown); ++i)
    fmt::print("  {}\n", lines[i]);
  if (lines.size() > mostLinesShown)
    fmt::print("  and {} more in report.json\n", lines.size() - mostLinesShown);
}

void printVerdict(const Results& results, const RunOptions& options, double seconds) {
  const std::string bugs = results.bugs.empty() ? "No bug" : counted(results.bugs.size(), "bug");
  const Style style = !results.bugs.empty()  ? Style::Error
                      : results.isComplete() ? Style::Good
                                             : Style::Warning;
  if (results.isComplete())
    fmt::print("{} The exploration is complete for {} bytes of standard input.\n",
               styled(stdout, style, bugs + "."),
               analyzer::formatRange(options.interpreter.input.standardInput));
  else
    fmt::print("{} The exploration is incomplete:\n", styled(stdout, style, bugs + " so far."));
  std::vector<std::string> lines;
  for (const analyzer::Shortfall& shortfall : results.shortfalls)
    lines.push_back((shortfall.location ? shownLocation(*shortfall.location) + ": " : "") +
                    forTerminal(shortfall.message));
  printList(lines);

  if (!results.unchecked.empty())
    fmt::print("Accesses that input does not reach ran unchecked past --access-budget:\n");
  lines.clear();
  for (const analyzer::Location& location : results.unchecked)
    lines.push_back(shownLocation(location));
  printList(lines);

  const analyzer::Limits& limits = options.limits;
  fmt::print("{} in {:.2f} s; {} in {}\n", counted(results.statistics.paths, "path"), seconds,
             counted(results.statistics.tests, "test"), forTerminal(options.out.string()));
  fmt::print("{}\n",
             styled(stdout, Style::Faint,
                    fmt::format("Limits: {} s, depth {}, {}, {}", limits.seconds, limits.depth,
                                counted(limits.paths, "path"), formatSize(limits.memory))));
}

} // namespace

int runCommand(RunOptions options) {
  static Cancellation cancellation;
  interruptOnSignals(cancellation);
  options.sources.warn = options.solver.warn = printWarning;
  Console console(options);
  const Results results = analyzer::run(options, console, cancellation);
  console.clearProgress();
  printVerdict(results, options, console.seconds());
  return !results.bugs.empty() ? foundBug : results.isComplete() ? clean : incomplete;
}

} // namespace breakpath::cli
