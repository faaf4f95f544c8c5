#include "analyzer/commands/jobs.h"

#include "analyzer/commands/behaviours.h"
#include "analyzer/default_inputs.h"
#include "analyzer/exploration.h"
#include "analyzer/searchers/plain.h"
#include "analyzer/suite_builder.h"
#include "suite/files/folder.h"
#include "suite/files/progress.h"
#include "suite/source_root.h"
#include "suite/suppressions.h"
#include "suite/trimming.h"
#include "support/error.h"
#include "support/size.h"

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

namespace fs = std::filesystem;

/// Subtrees differ widely in size, so each job gets several.
constexpr uint64_t subtreesForEachJob = 8;
constexpr std::chrono::seconds timeToRecord{1};

/// Throws UserError if it cannot be used.
suite::Suite readJob(const fs::path& folder, const suite::Progress& plan, uint64_t number,
                     const suite::Warn& warn) {
  suite::StoredSuite job = suite::readSuite(folder, warn);
  if (job.progress.plan != plan.plan || job.progress.job != number)
    throw UserError("it belongs to another split", "");
  if (!job.damaged.empty()) throw UserError("it has a damaged test", "");
  return job;
}

} // namespace

fs::path jobFolder(const fs::path& plan, uint64_t job) { return plan / fmt::format("job-{}", job); }

void split(suite::RunOptions& options, uint64_t count, Cancellation& cancellation) {
  const Target target = prepare(options, cancellation);
  addInputFunctions(options, target);
  suite::Suite plan = unexplored(options, target);
  suite::SuiteWriter writer(options.out);
  suite::Progress& progress = plan.progress;
  suite::Suite found;
  do {
    found = {};
    const suite::StoredSuite nothing;
    const Exploration exploration{options, target, nothing, {}, cancellation};
    BreadthFirstSearcher searcher;
    SuiteBuilder builder(exploration, progress.range, searcher, found);
    builder.leaveHybridOut();
    builder.add({suite::Subtree{}});
    builder.explore([&] { return builder.executor().waiting() >= count * subtreesForEachJob; });
    progress.open = builder.executor().open();
  } while (!progress.range.isBounded() &&
           addWantedInputs(options, found.results,
                           progress.open.empty() ? Wishes::All : Wishes::Modest));
  plan.absorb(std::move(found));
  BehaviourRecorder(target.binary(), suite::sourceRootOf(plan.reportData.coverage), cancellation,
                    options.warn)
      .recordMissing(plan, options, Cancellation::Clock::now() + timeToRecord);
  runFindingsOnUsersBinary(target, cancellation, plan);

  progress.jobs = count;
  std::string identity = suite::formatProgress(progress);
  for (const auto& [flag, values] : options.flags)
    for (const std::string& value : values) identity.append(flag).append(value);
  progress.plan = suite::shortHash(identity);
  const std::vector<suite::Subtree> open = std::exchange(progress.open, {});
  progress.stoppedBecause = fmt::format("the rest is left to {}", counted(count, "job"));
  writer.commit(plan, options);

  for (uint64_t number = 1; number <= count; ++number) {
    suite::Suite job{.progress = {.program = progress.program,
                                  .range = progress.range,
                                  .plan = progress.plan,
                                  .jobs = count,
                                  .job = number}};
    for (size_t i = number - 1; i < open.size(); i += count) job.progress.open.push_back(open[i]);
    if (!job.progress.open.empty()) job.progress.stoppedBecause = "the job has not run";
    suite::SuiteWriter(jobFolder(options.out, number)).commit(job, options);
  }
}

suite::Results gather(const fs::path& plan, const suite::RunOptions& options) {
  suite::StoredSuite suite = suite::readSuite(plan, options.warn);
  suite::Progress& progress = suite.progress;
  if (progress.jobs == 0 || progress.job != 0)
    throw UserError(fmt::format("{} holds no jobs", plan.string()),
                    "name the folder that `breakpath split` wrote");
  if (std::error_code ignored; fs::equivalent(plan, options.out, ignored))
    throw UserError("the suite would replace its own jobs", "name another folder with --out");
  suite::SuiteWriter writer(options.out);

  std::string unfinished;
  for (uint64_t number = 1; number <= progress.jobs; ++number) {
    const fs::path folder = jobFolder(plan, number);
    try {
      suite::Suite job = readJob(folder, progress, number, options.warn);
      if (!job.progress.open.empty())
        unfinished += (unfinished.empty() ? "" : ", ") + folder.filename().string();
      std::ranges::move(job.progress.open, std::back_inserter(progress.open));
      suite.absorb(std::move(job));
    } catch (const UserError& error) {
      suite.results.incompleteBecause.push_back(
          {suite::Incompleteness::MissingJob,
           fmt::format("{} is missing: {}", folder.filename().string(), error.what())});
    }
  }
  progress.stoppedBecause.reset();
  if (unfinished.empty())
    suite.dropProvisional();
  else
    progress.stoppedBecause = fmt::format("{} did not finish", unfinished);
  progress.jobs = 0;
  progress.plan.clear();
  suite::trim(suite, options);
  suite::Suppressions(options.suppressFile).mark(suite.results);
  writer.commit(suite, options);
  return reportedResults(suite);
}

} // namespace breakpath::analyzer
