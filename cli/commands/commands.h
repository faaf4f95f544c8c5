// Each command prints what it has to say and gives the exit status.
#pragma once

#include "report/options.h"
#include "suite/options.h"
#include "suite/results.h"
#include "suite/test.h"

namespace breakpath::cli {

enum ExitStatus : int { clean = 0, foundBug = 1, cannotStart = 2, incomplete = 3 };

inline bool lacksCoverage(const suite::Results& results, const suite::RunOptions& options) {
  return results.reach.percent() < options.leastCoverage;
}

inline int exitStatusOf(const suite::Results& results, const suite::RunOptions& options) {
  if (results.openBugs() > 0 || lacksCoverage(results, options)) return foundBug;
  return results.isComplete() ? clean : incomplete;
}

/// The folder that `--out` names, or one within it. Throws UserError if it cannot be made.
void makeOutFolder(const std::filesystem::path& folder);

int reportCommand(const report::ReportOptions& options);
int runCommand(suite::RunOptions options);
int sitesCommand(suite::RunOptions options);
int countCommand(suite::RunOptions options);

struct UpdateFlags {
  std::filesystem::path from;
  bool onlyChecks = false;
  bool failsOnlyOnNewBugs = false;
  /// In a suite of several functions, the bugs of the others. One is not new for having a second
  /// caller.
  std::vector<suite::Finding> knownBugs;
};
int updateCommand(suite::RunOptions options, const UpdateFlags& flags);
/// For a function that the old suite of several does not have.
int addFunctionCommand(const suite::RunOptions& options, const UpdateFlags& flags);

int slurmCommand(suite::RunOptions options);
int splitCommand(suite::RunOptions options, uint64_t parts);
int gatherCommand(const std::filesystem::path& plan, suite::RunOptions options);

struct ReplayOptions {
  std::filesystem::path testOrSuite;
  std::vector<std::filesystem::path> targets;
  std::vector<std::string> flags;
  std::vector<std::string> functions;
  double seconds = 10;
};
/// `adapt` may change each test first.
int replayCommand(const ReplayOptions& options,
                  const std::function<void(suite::Test&)>& adapt = {});

struct SolveOptions {
  std::string script;
  solver::SolverOptions solver;
  bool printsStatistics = false;
};
int solveCommand(SolveOptions options);

struct StoreOptions {
  std::vector<std::string> stores;
  bool clears = false;
};
int storeCommand(const StoreOptions& options);

} // namespace breakpath::cli
