#include "cli/juliet/command.h"

#include "cli/commands/commands.h"
#include "cli/commands/console.h"
#include "juliet-tests/baseline.h"
#include "juliet-tests/reports.h"
#include "juliet-tests/rules.h"
#include "report/text/terminal.h"
#include "support/size.h"
#include "support/text.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace breakpath::cli {
namespace {

using Clock = Cancellation::Clock;
using namespace std::chrono_literals;

std::string asTime(Clock::duration time) {
  const auto seconds = time / 1s;
  return seconds < 120 ? fmt::format("{} s", seconds) : fmt::format("{} min", (seconds + 30) / 60);
}

/// A terminal gets one line that changes, and a log a new line now and then.
class ProgressLine {
public:
  void show(const juliet::Progress& progress) {
    if (!progress.latest) return begin(progress);
    printComplaints(*progress.latest);
    const Clock::time_point now = Clock::now();
    if (!report::isTerminal(stderr) && now < nextLine_) return;
    nextLine_ = now + 30s;
    const auto left = (now - start_) / (progress.done - progress.kept) *
                      static_cast<int64_t>(progress.total - progress.done);
    const std::string text = fmt::format("{} of {} done, {} failed, about {} left", progress.done,
                                         progress.total, failed_, asTime(left));
    isShown_ = report::isTerminal(stderr);
    fmt::print(stderr, "{}", isShown_ ? "\r" + text + "\x1b[K" : text + "\n");
  }

  void clear() {
    if (std::exchange(isShown_, false)) fmt::print(stderr, "\r\x1b[K");
  }

private:
  void begin(const juliet::Progress& progress) {
    start_ = Clock::now();
    fmt::print(stderr, "{} to score{}\n", counted(progress.total - progress.kept, "case"),
               progress.kept > 0 ? fmt::format(", and {} kept from before", progress.kept) : "");
  }

  void printComplaints(const juliet::Score& score) {
    if (score.verdicts.passes()) return;
    ++failed_;
    clear();
    for (const juliet::Side side : {juliet::Side::Bad, juliet::Side::Good})
      if (const std::string complaint = complaintOf(score, side); !complaint.empty())
        fmt::print("{}, {}: {}\n", forTerminal(score.of.name()), nameOf(side),
                   forTerminal(complaint));
    std::fflush(stdout);
  }

  Clock::time_point start_;
  Clock::time_point nextLine_;
  size_t failed_ = 0;
  bool isShown_ = false;
};

/// Whether anything got worse.
bool printComparison(const juliet::Comparison& comparison) {
  for (const std::string& regression : comparison.regressions)
    fmt::print("{} {}\n", report::styled(stdout, report::Style::Error, "regression:"),
               forTerminal(regression));
  fmt::print("Against the baseline: {}, {} improved, {} new.\n",
             counted(comparison.regressions.size(), "regression"), comparison.improved,
             comparison.added);
  return !comparison.regressions.empty();
}

} // namespace

int julietCommand(const JulietOptions& options) {
  const Clock::time_point start = Clock::now();
  // It may be the very file that this run replaces.
  const juliet::Baseline baseline =
      options.baseline.empty() ? juliet::Baseline{} : juliet::readBaseline(options.baseline);
  const juliet::Layout layout = findCases(options.folder, options.selection, report::printWarning);
  juliet::Journal journal(options.run.out);
  ProgressLine line;
  const std::vector<juliet::Score> scores = scoreCases(
      layout, options.run, journal, [&](const juliet::Progress& progress) { line.show(progress); },
      cancellationBySignals());
  line.clear();
  writeReports(options.run.out, scores, layout.cases.size());

  const size_t undone = layout.cases.size() - scores.size();
  if (undone == 0) fmt::print("\n{}\n", formatTable(scores));
  fmt::print("{} in {}, with {:.0f} s of CPU. The median analysis took {:.2f} s for a bad program "
             "and {:.2f} s for a good one. Reports are in {}.\n",
             counted(scores.size(), "case"), asTime(Clock::now() - start), cpuSeconds(scores),
             medianSeconds(scores, juliet::Side::Bad), medianSeconds(scores, juliet::Side::Good),
             forTerminal(options.run.out.string()));
  const bool fails =
      options.baseline.empty()
          ? !std::ranges::all_of(scores, &juliet::Verdicts::passes, &juliet::Score::verdicts)
          : printComparison(compare(scores, baseline));
  if (undone > 0)
    fmt::print("Interrupted with {} left. The same command goes on from here.\n",
               counted(undone, "case"));
  return undone > 0 ? incomplete : fails ? foundBug : clean;
}

} // namespace breakpath::cli
