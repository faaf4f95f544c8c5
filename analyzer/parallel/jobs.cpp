#include "analyzer/parallel/jobs.h"

#include "analyzer/exploration.h"
#include "analyzer/explorer.h"
#include "analyzer/suite/progress.h"
#include "analyzer/suite/suite.h"
#include "analyzer/update/behaviours.h"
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
Suite readJob(const fs::path& folder, const Progress& plan, uint64_t number, const Warn& warn) {
  StoredSuite job = readSuite(folder, warn);
  if (job.progress.plan != plan.plan || job.progress.job != number)
    throw UserError("it belongs to another split", "");
  if (!job.damaged.empty()) throw UserError("it has a damaged test", "");
  return job;
}

} // namespace

fs::path jobFolder(const fs::path& plan, uint64_t job) { return plan / fmt::format("job-{}", job); }

void split(const RunOptions& options, uint64_t count, Cancellation& cancellation) {
  const Target target = prepare(options, cancellation);
  Suite plan = unexplored(options, target);
  SuiteWriter writer(options.out);
  Progress& progress = plan.progress;
  Suite found;
  Observer nobody;
  withExplorer({options, target, {}, nobody, cancellation}, progress.range, found,
               [&](Explorer& explorer) {
                 explorer.add(std::move(progress.open));
                 explorer.spread(count * subtreesForEachJob);
                 progress.open = explorer.open();
               });
  plan.absorb(std::move(found));
  BehaviourRecorder(target.binary(), timeToRecord, cancellation, options.warn).recordMissing(plan);

  progress.jobs = count;
  std::string identity = formatProgress(progress);
  for (const auto& [flag, values] : options.flags)
    for (const std::string& value : values) identity.append(flag).append(value);
  progress.plan = shortHash(identity);
  const std::vector<Subtree> open = std::exchange(progress.open, {});
  progress.stoppedBecause = fmt::format("the rest is left to {}", counted(count, "job"));
  writer.commit(plan, options);

  for (uint64_t number = 1; number <= count; ++number) {
    Suite job{.progress = {.program = progress.program,
                           .range = progress.range,
                           .plan = progress.plan,
                           .jobs = count,
                           .job = number}};
    for (size_t i = number - 1; i < open.size(); i += count) job.progress.open.push_back(open[i]);
    if (!job.progress.open.empty()) job.progress.stoppedBecause = "the job has not run";
    SuiteWriter(jobFolder(options.out, number)).commit(job, options);
  }
}

Results gather(const fs::path& plan, const RunOptions& options) {
  StoredSuite suite = readSuite(plan, options.warn);
  Progress& progress = suite.progress;
  if (progress.jobs == 0 || progress.job != 0)
    throw UserError(fmt::format("{} holds no jobs", plan.string()),
                    "name the folder that `breakpath split` wrote");
  if (std::error_code ignored; fs::equivalent(plan, options.out, ignored))
    throw UserError("the suite would replace its own jobs", "name another folder with --out");
  SuiteWriter writer(options.out);

  std::string unfinished;
  for (uint64_t number = 1; number <= progress.jobs; ++number) {
    const fs::path folder = jobFolder(plan, number);
    try {
      Suite job = readJob(folder, progress, number, options.warn);
      if (!job.progress.open.empty())
        unfinished += (unfinished.empty() ? "" : ", ") + folder.filename().string();
      std::ranges::move(job.progress.open, std::back_inserter(progress.open));
      suite.absorb(std::move(job));
    } catch (const UserError& error) {
      suite.results.shortfalls.push_back(
          {"missing-job",
           fmt::format("{} is missing: {}", folder.filename().string(), error.what())});
    }
  }
  progress.stoppedBecause.reset();
  if (!unfinished.empty()) progress.stoppedBecause = fmt::format("{} did not finish", unfinished);
  progress.jobs = 0;
  progress.plan.clear();
  writer.commit(suite, options);
  return reportedResults(suite);
}

} // namespace breakpath::analyzer
