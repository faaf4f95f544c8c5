#include "cli/commands/function_survey.h"

#include "analyzer/functions/call_records.h"
#include "cli/commands/console.h"
#include "report/text/function_table.h"
#include "report/text/terminal.h"
#include "suite/files/folder.h"
#include "suite/files/layout.h"
#include "suite/suppressions.h"
#include "support/child_process.h"
#include "support/stopwatch.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>

#include <fmt/core.h>

namespace breakpath::cli {
namespace {

namespace fs = std::filesystem;
using analyzer::FunctionSet;
using analyzer::Unmakeable;
using suite::RunOptions;
using Clock = Cancellation::Clock;

class Survey {
public:
  Survey(const RunOptions& options, const FunctionCommand& command, FunctionSet& functions,
         const Functions& chosen)
      : options_(options), command_(command), functions_(functions),
        suppressions_(options.suppressFile) {
    const std::vector<std::string> folders = fileNamesFor(chosen, functions);
    for (const auto& [function, folder] : llvm::zip(chosen, folders))
      jobs_.push_back(
          {function,
           {functions.nameOf(*function), folder, "there was no time left for it (--max-time)"}});
  }

  int run() {
    std::optional<suite::SuiteWriter> writer;
    if (command_.writesSuite) writer.emplace(options_.out);
    // Without a report, a run that is killed would leave a folder that the next one refuses.
    if (writer && !suite::layout::hasReport(options_.out)) commit(*writer);
    std::vector<Job*> waiting;
    waiting.reserve(jobs_.size());
    // An update has one round, so those that will use all their time come last, and get the most.
    for (const bool isLong : {false, true})
      for (Job& job : jobs_)
        if (const auto old = oldReportOf(job); (old && old->results.isCutShort()) == isLong)
          waiting.push_back(&job);
    takeTurns(waiting, options_.resumes);
    std::erase_if(waiting,
                  [&](const Job* job) { return !command_.canResume || !isUnfinished(*job); });
    takeTurns(waiting, true);

    if (writer) {
      commit(*writer);
      report::print("{}", report::formatFunctionTable(options_.out, entries(), stdout));
      printLackOfCoverage();
    }
    for (const Job& job : jobs_)
      if (!writer && !job.entry.obstacle.empty())
        report::print("{} was not analyzed: {}\n", forTerminal(job.entry.function),
                      forTerminal(job.entry.obstacle));
    if (std::ranges::count(jobs_, foundBug, &Job::status) > 0) return foundBug;
    return llvm::all_of(jobs_, [](const Job& job) { return job.status == clean; }) ? clean
                                                                                   : incomplete;
  }

private:
  struct Job {
    const FunctionSet::Function* function;
    suite::FunctionEntry entry;
    int status = incomplete;
    std::shared_ptr<const suite::Driver> driver;
  };

  static std::optional<suite::Report> reportIn(const fs::path& whole, const Job& job) {
    const fs::path folder = whole / job.entry.folder;
    if (whole.empty() || !suite::layout::hasReport(folder)) return std::nullopt;
    return suite::layout::readReport(folder);
  }
  std::optional<suite::Report> reportOf(const Job& job) const {
    return reportIn(options_.out, job);
  }
  std::optional<suite::Report> oldReportOf(const Job& job) const {
    return reportIn(command_.from, job);
  }

  /// The table does not show why such a function fails the command.
  void printLackOfCoverage() const {
    std::vector<std::string> names;
    for (const Job& job : jobs_)
      if (const auto own = reportOf(job);
          own && job.entry.obstacle.empty() && lacksCoverage(own->results, options_))
        names.push_back(forTerminal(job.entry.function));
    if (!names.empty())
      report::print("{} --min-coverage asks for {}% in each function, and these have less: {}\n",
                    report::styled(stdout, report::Style::Error, "Too little coverage."),
                    options_.leastCoverage, llvm::join(names, ", "));
  }

  bool isUnfinished(const Job& job) const {
    return job.entry.obstacle.empty() && reportOf(job)->hasProgress;
  }

  /// What one leaves of its share goes to those after it.
  void takeTurns(const std::vector<Job*>& waiting, bool resumes) {
    const Clock::duration leastShare = std::chrono::seconds(1);
    for (const auto& [index, job] : llvm::enumerate(waiting)) {
      const Clock::duration left = options_.latestEnd - Clock::now();
      const Clock::duration share =
          std::max(left / static_cast<int64_t>(waiting.size() - index), leastShare);
      const bool hasStopped =
          options_.stopsAtBug && std::ranges::count(jobs_, foundBug, &Job::status) > 0;
      if (hasStopped || cancellationBySignals().interrupted()) {
        if (!job->driver)
          job->entry.obstacle =
              hasStopped ? "the run ended at a bug (--stop-at-bug)" : "the run was interrupted";
        continue;
      }
      const std::optional<suite::Report> earlier = resumes ? reportOf(*job) : std::nullopt;
      if (earlier)
        job->entry.obstacle.clear(), job->status = exitStatusOf(earlier->results, options_);
      if (earlier ? earlier->hasProgress && left >= leastShare : left > Clock::duration::zero())
        take(*job, share, earlier.has_value());
    }
  }

  void take(Job& job, Clock::duration share, bool resumes) {
    RunOptions options = options_;
    options.latestEnd = Clock::now() + share;
    options.out /= job.entry.folder;
    options.resumes = resumes;
    try {
      if (!job.driver)
        job.driver = functions_.build(*job.function, options.interpreter.checks.leak);
    } catch (const Unmakeable& failure) {
      job.entry.obstacle = "no driver: " + failure.reason;
      return;
    }
    // It takes that long to start.
    options.latestEnd = std::max(options.latestEnd,
                                 Clock::now() + std::chrono::seconds(job.function->isCpp ? 2 : 1));
    report::print(
        "{}\n", report::styled(stdout, report::Style::Bold,
                               forTerminal(job.entry.function) + (resumes ? ", continued:" : ":")));
    std::fflush(nullptr);
    ChildProcess child(ChildProcess::OurGroup, [&](const MessageSocket& parent) {
      std::string answer;
      try {
        options.flags["--function"] = {job.entry.function};
        command_.prepare(options, job.entry.folder);
        // So that its messages name its own share of the time.
        options.limits.seconds =
            std::max(1.0, std::ceil(inSeconds(options.latestEnd - Clock::now())));
        answer = std::to_string(startWith(job.driver, options, command_, job.entry.folder));
      } catch (const std::exception& error) {
        answer = fmt::format("{}{}", static_cast<int>(cannotStart), error.what());
      }
      report::print("\n");
      std::fflush(nullptr);
      parent.send(answer);
    });
    const std::string answer = child.socket().receive().value_or("2its analysis has crashed");
    child.wait();
    job.status = answer[0] - '0';
    job.entry.obstacle = answer.substr(1);
  }

  std::vector<suite::FunctionEntry> entries() const {
    std::vector<suite::FunctionEntry> list;
    list.reserve(jobs_.size());
    for (const Job& job : jobs_) list.push_back(job.entry);
    return list;
  }

  /// The report of the whole has all findings, and is complete only if each function's is.
  void commit(suite::SuiteWriter& writer) const {
    suite::Suite whole{.reportData = {.isMissing = true}};
    suite::Results& all = whole.results;
    for (const Job& job : jobs_) {
      const std::string lead = fmt::format("`{}`: ", job.entry.function);
      const auto addAsNotRun = [&](const std::vector<std::string>& tests) {
        for (const std::string& test : tests)
          all.testsNotRun.push_back(job.entry.folder + '/' + test);
      };
      if (!job.entry.obstacle.empty()) {
        all.incompleteBecause.push_back(
            {suite::Incompleteness::Unsupported, lead + job.entry.obstacle});
        if (const auto old = oldReportOf(job)) addAsNotRun(old->tests);
        continue;
      }
      suite::Results results = suite::layout::readResults(options_.out / job.entry.folder);
      addAsNotRun(results.testsNotRun);
      for (suite::Finding& bug : results.bugs) {
        bug.test = job.entry.folder + '/' + bug.test;
        if (llvm::none_of(all.bugs,
                          [&](const auto& other) { return suite::isSameBug(other, bug); }))
          all.bugs.push_back(bug);
      }
      for (suite::Incompleteness& reason : results.incompleteBecause)
        all.incompleteBecause.push_back({reason.kind, lead + reason.message, reason.location});
      for (const auto& [name, count] : suite::statisticNames)
        all.statistics.*count += results.statistics.*count;
      for (const auto& [name, seconds] : results.seconds) all.seconds[name] += seconds;
    }
    suppressions_.mark(all);
    RunOptions options = options_;
    options.flags["--inputs"] = {options.interpreter.input.isAutomatic ? "auto" : "named"};
    writer.commit(whole, options);
    suite::writeFunctionList(options_.out, entries());
  }

  const RunOptions& options_;
  const FunctionCommand& command_;
  FunctionSet& functions_;
  const suite::Suppressions suppressions_;
  std::deque<Job> jobs_;
};

} // namespace

std::vector<std::string> fileNamesFor(const Functions& chosen, const FunctionSet& functions) {
  constexpr size_t longest = 100;
  std::set<std::string> taken{suite::layout::testsName, suite::layout::recordsName};
  std::vector<std::string> names;
  for (const FunctionSet::Function* function : chosen) {
    std::string stem = functions.nameOf(*function).substr(0, longest);
    std::ranges::replace_if(stem, [](char c) { return !llvm::isAlnum(c); }, '_');
    std::string& name = names.emplace_back(stem);
    for (unsigned number = 2; !taken.insert(name).second; ++number)
      name = fmt::format("{}-{}", stem, number);
  }
  return names;
}

int startWith(std::shared_ptr<const suite::Driver> driver, RunOptions options,
              const FunctionCommand& command, const fs::path& folder) {
  analyzer::adopt(std::move(driver), options);
  RunOptions exploring = options;
  // Recording the results takes a few milliseconds for each test.
  if (command.writesSuite)
    exploring.latestEnd -=
        std::min<Clock::duration>((options.latestEnd - Clock::now()) / 10, std::chrono::seconds(3));
  const int status = command.start(std::move(exploring), folder);
  if (command.writesSuite) analyzer::recordCalls(options, cancellationBySignals());
  return status;
}

int surveyFunctions(const RunOptions& options, const FunctionCommand& command,
                    FunctionSet& functions, const Functions& chosen) {
  return Survey(options, command, functions, chosen).run();
}

} // namespace breakpath::cli
