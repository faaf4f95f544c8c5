#pragma once

#include "debugger/sources.h"
#include "interp/state/options.h"
#include "merge/coverage.h"
#include "solver/solver.h"

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace breakpath::suite {

struct Limits {
  double seconds = 60;
  /// Forks on one path.
  uint32_t depth = 10'000;
  uint64_t paths = 1'000'000;
  /// Of breakpath itself, in bytes.
  uint64_t memory = uint64_t{4} << 30;
  /// Besides those of bugs and of new branches. See trimming.h for the default.
  std::optional<uint64_t> tests;
};

/// The values of each flag as the user gave them, which a suite keeps for later runs.
using Flags = std::map<std::string, std::vector<std::string>>;

struct Driver;

struct RunOptions {
  /// One binary, or source files.
  std::vector<std::filesystem::path> targets;
  std::vector<std::string> arguments;
  /// Names or globs of functions to start at. Each gets a run of its own, with a `driver`, whose
  /// program is analyzed in place of the targets.
  std::vector<std::string> functions;
  std::shared_ptr<const Driver> driver;
  /// A run that shares the time with others ends by then.
  std::chrono::steady_clock::time_point latestEnd = std::chrono::steady_clock::time_point::max();
  debugger::SourceOptions sources;
  interp::Options interpreter;
  solver::SolverOptions solver;
  merge::Coverage coverage = merge::Coverage::Error;
  Limits limits;
  /// Whether a fuzzing engine may help.
  bool fuzzes = true;
  bool stopsAtBug = false;
  /// Empty for the usual one, if that is there.
  std::filesystem::path suppressFile;
  /// In percent of the reachable branches.
  double leastCoverage = 0;
  std::filesystem::path out = "breakpath-out";
  std::vector<std::filesystem::path> seeds;
  /// Tests that bound the paths to follow, the second excluded. Either may be empty.
  std::filesystem::path rangeFrom;
  std::filesystem::path rangeTo;
  /// Go on with the suite in `out`.
  bool resumes = false;
  unsigned jobs = 1;
  bool showsStatistics = false;
  Flags flags;
  std::function<void(const std::string&)> warn = [](const std::string&) {};
};

} // namespace breakpath::suite
