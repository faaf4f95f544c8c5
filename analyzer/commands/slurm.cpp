#include "analyzer/commands/slurm.h"

#include "analyzer/commands/jobs.h"
#include "suite/files/folder.h"
#include "support/command.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include <fmt/core.h>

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

std::string commandOfJob(const suite::RunOptions& options, const fs::path& plan) {
  std::string command = "exec " + shellWord(fs::read_symlink("/proc/self/exe").string()) + " run";
  for (const fs::path& target : options.targets) command += ' ' + shellWord(target.string());
  if (options.interpreter.verify) command += " --verify";
  return command +
         fmt::format(" --resume --out {}/job-\"$SLURM_ARRAY_TASK_ID\"", shellWord(plan.string()));
}

/// Gives the array's number.
std::string submit(const suite::RunOptions& options, const fs::path& plan) {
  std::string logs;
  for (const char c : plan.string()) logs.append(c == '%' ? 2 : 1, c);
  const CommandResult result =
      runCommand({"sbatch", "--parsable", "--job-name=breakpath", "--export=ALL",
                  fmt::format("--array=1-{}", options.jobs), "--output=" + logs + "/job-%a.log",
                  "--wrap=" + commandOfJob(options, plan)});
  // Warnings may come first, and the cluster's name may follow.
  const std::string_view output =
      std::string_view(result.output).substr(0, result.output.find_last_not_of('\n') + 1);
  const std::string_view line = output.substr(output.rfind('\n') + 1);
  std::string number(line.substr(0, line.find(';')));
  if (result.status != 0 || number.empty() ||
      number.find_first_not_of("0123456789") != std::string::npos)
    throw UserError(fmt::format("Slurm did not take the jobs: {}", output),
                    "see `man sbatch`; SBATCH_PARTITION and its kin choose where they run");
  return number;
}

void await(const std::string& array, const suite::RunOptions& options,
           const Cancellation& cancellation) {
  constexpr unsigned mostFailures = 10;
  bool isCancelled = false;
  unsigned failures = 0;
  for (auto pause = 200ms; failures < mostFailures; pause = std::min(pause * 5 / 4, 10'000ms)) {
    for (auto slept = 0ms; slept < pause && (isCancelled || !cancellation.interrupted());
         slept += 100ms)
      std::this_thread::sleep_for(100ms);
    if (cancellation.interrupted() && !std::exchange(isCancelled, true)) {
      // Each job then gets SIGTERM, and writes what it has.
      runCommand({"scancel", array});
      pause = 200ms;
    }
    const CommandResult left = runCommand({"squeue", "--noheader", "--format=%i", "--jobs", array});
    // Slurm forgets a job some time after its end.
    if (left.output.empty() || left.output.find("Invalid job id") != std::string::npos) return;
    failures = left.status == 0 ? 0 : failures + 1;
  }
  options.warn(fmt::format("Slurm does not answer, so job {} may still be running", array));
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
  if (!cancellation.interrupted()) await(submit(options, cutting.out), options, cancellation);
  return gather(cutting.out, options);
}

} // namespace breakpath::analyzer
