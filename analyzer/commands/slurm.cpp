#include "analyzer/commands/slurm.h"

#include "analyzer/commands/jobs.h"
#include "suite/encoding/lines.h"
#include "suite/files/folder.h"
#include "support/command.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include <fmt/core.h>
#include <unistd.h>

namespace breakpath::analyzer {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// A store in a file is for one machine. The addresses travel in the environment, where no list of
/// jobs shows their passwords.
void exportStores(const std::vector<std::string>& stores) {
  std::string shared;
  for (const std::string& store : stores)
    if (store.starts_with("redis://")) shared += (shared.empty() ? "" : ",") + store;
  setenv("BREAKPATH_STORE", shared.empty() ? "none" : shared.c_str(), 1);
}

/// These would hide our jobs from `squeue` and `scancel`, or keep `sbatch` from coming back.
void dropFilters() {
  std::vector<std::string> names{"SBATCH_WAIT"};
  for (char** entry = environ; *entry; ++entry)
    if (const std::string_view text = *entry;
        text.starts_with("SQUEUE_") || text.starts_with("SCANCEL_"))
      names.emplace_back(text.substr(0, text.find('=')));
  for (const std::string& name : names) unsetenv(name.c_str());
}

struct JobArray {
  std::string id;
  /// Empty unless `sbatch` was told to choose one.
  std::string cluster;

  /// Its id is the last word.
  CommandResult run(std::vector<std::string> words) const {
    if (!cluster.empty()) words.insert(words.begin() + 1, "--clusters=" + cluster);
    words.push_back(id);
    return runCommand(words);
  }
};

std::string commandOfJob(const suite::RunOptions& options, const fs::path& plan, uint64_t before) {
  std::string command = "exec " + shellWord(fs::read_symlink("/proc/self/exe").string()) + " run";
  for (const fs::path& target : options.targets) command += ' ' + shellWord(target.string());
  if (options.interpreter.verify) command += " --verify";
  return command + fmt::format(" --resume --out {}/job-$(({} + SLURM_ARRAY_TASK_ID))",
                               shellWord(plan.string()), before);
}

/// The `count` jobs that follow job `before`. Nothing if the cluster takes no array of that size.
std::optional<JobArray> submit(const suite::RunOptions& options, const fs::path& plan,
                               uint64_t before, uint64_t count) {
  std::string logs;
  for (const char c : plan.string()) logs.append(c == '%' ? 2 : 1, c);
  logs += before == 0 ? "/job-%a.log" : fmt::format("/job-{}+%a.log", before);
  const CommandResult result =
      runCommand({"sbatch", "--parsable", "--job-name=breakpath", "--export=ALL",
                  fmt::format("--array=1-{}", count), "--output=" + logs,
                  "--wrap=" + commandOfJob(options, plan, before)});
  const std::string_view output =
      std::string_view(result.output).substr(0, result.output.find_last_not_of('\n') + 1);
  if (result.status != 0 && count > 1 && output.find("Invalid job array") != output.npos)
    return std::nullopt;
  // Warnings may come first.
  const auto fields = suite::fieldsOf(output.substr(output.rfind('\n') + 1), ';');
  if (uint64_t id = 0; result.status != 0 || !suite::readNumber(fields[0], id))
    throw UserError(fmt::format("Slurm did not take the jobs: {}", output),
                    "see `man sbatch`; SBATCH_PARTITION and its kin choose where they run");
  return JobArray{std::string(fields[0]), std::string(fields.size() > 1 ? fields[1] : "")};
}

/// In as many arrays as the cluster's MaxArraySize makes necessary.
std::vector<JobArray> submitAll(const suite::RunOptions& options, const fs::path& plan) {
  constexpr uint64_t usuallyLargest = 1000;
  std::vector<JobArray> arrays;
  try {
    for (uint64_t done = 0, size = usuallyLargest; done < options.jobs;) {
      size = std::min<uint64_t>(size, options.jobs - done);
      if (std::optional<JobArray> array = submit(options, plan, done, size)) {
        arrays.push_back(std::move(*array));
        done += size;
      } else {
        size = (size + 1) / 2;
      }
    }
  } catch (const UserError&) {
    for (const JobArray& array : arrays) array.run({"scancel"});
    throw;
  }
  return arrays;
}

/// A plain `scancel` would also signal the debugger of each job. This way only breakpath gets
/// SIGTERM, and it writes what it has.
void askToEnd(const std::vector<JobArray>& arrays) {
  for (const JobArray& array : arrays) array.run({"scancel", "--state=PENDING"});
  for (const JobArray& array : arrays)
    array.run({"scancel", "--state=RUNNING", "--batch", "--signal=TERM"});
}

/// Nothing if Slurm does not say.
std::optional<bool> hasEnded(const JobArray& array) {
  const CommandResult left = array.run({"squeue", "--all", "--noheader", "--format=%F", "--jobs"});
  // Slurm forgets a job some time after its end.
  if (left.output.find("Invalid job id") != std::string::npos) return true;
  if (left.status != 0) return std::nullopt;
  // Other lines are warnings, or name the cluster.
  return std::ranges::count(suite::fieldsOf(left.output, '\n'), array.id) == 0;
}

void await(std::vector<JobArray> arrays, const suite::RunOptions& options,
           const Cancellation& cancellation) {
  using Clock = Cancellation::Clock;
  constexpr unsigned mostFailures = 10;
  constexpr auto timeToEnd = 30s;
  std::optional<Clock::time_point> endDue;
  unsigned failures = 0;
  for (auto pause = 200ms; failures < mostFailures; pause = std::min(pause * 5 / 4, 10'000ms)) {
    for (auto slept = 0ms; slept < pause && (endDue || !cancellation.interrupted()); slept += 100ms)
      std::this_thread::sleep_for(100ms);
    if (cancellation.interrupted() && !endDue) {
      askToEnd(arrays);
      endDue = Clock::now() + timeToEnd;
      pause = 200ms;
    } else if (endDue && Clock::now() > *endDue) {
      for (const JobArray& array : arrays) array.run({"scancel"});
      endDue = Clock::time_point::max();
    }
    std::optional<bool> ended = true;
    while (!arrays.empty() && (ended = hasEnded(arrays.back())) == true) arrays.pop_back();
    if (arrays.empty()) return;
    failures = ended.has_value() ? 0 : failures + 1;
  }
  for (const JobArray& array : arrays)
    options.warn(fmt::format("Slurm does not answer, so job {} may still be running", array.id));
}

} // namespace

suite::Results runOnSlurm(const suite::RunOptions& options, Cancellation& cancellation) {
  // A folder that cannot take the suite is better refused now.
  {
    const suite::SuiteWriter trial(options.out);
  }
  suite::RunOptions cutting = options;
  cutting.out = (fs::absolute(options.out) / "").lexically_normal().parent_path() += "-jobs";
  split(cutting, options.jobs, cancellation);
  exportStores(options.solver.stores);
  dropFilters();
  if (!cancellation.interrupted()) await(submitAll(options, cutting.out), options, cancellation);
  return gather(cutting.out, options);
}

} // namespace breakpath::analyzer
