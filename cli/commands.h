// Each command prints what it has to say and gives the exit status.
#pragma once

#include "analyzer/options.h"

namespace breakpath::cli {

enum ExitStatus : int { clean = 0, foundBug = 1, cannotStart = 2, incomplete = 3 };

int runCommand(analyzer::RunOptions options);
int sitesCommand(analyzer::RunOptions options);
int countCommand(analyzer::RunOptions options);

struct UpdateFlags {
  std::filesystem::path from;
  bool onlyChecks = false;
  bool failsOnlyOnNewBugs = false;
};
int updateCommand(analyzer::RunOptions options, const UpdateFlags& flags);

int slurmCommand(analyzer::RunOptions options);
int splitCommand(analyzer::RunOptions options, uint64_t parts);
int gatherCommand(const std::filesystem::path& plan, analyzer::RunOptions options);

struct ReplayOptions {
  std::filesystem::path testOrSuite;
  std::vector<std::filesystem::path> targets;
  std::vector<std::string> flags;
  double seconds = 10;
};
int replayCommand(const ReplayOptions& options);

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
