#pragma once

#include "debugger/sources.h"
#include "interp/options.h"
#include "merge/coverage.h"
#include "solver/solver.h"

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace breakpath::analyzer {

struct Limits {
  double seconds = 60;
  /// Forks on one path.
  uint32_t depth = 10'000;
  uint64_t paths = 1'000'000;
  /// Of breakpath itself, in bytes.
  uint64_t memory = uint64_t{4} << 30;
};

struct RunOptions {
  /// One binary, or source files.
  std::vector<std::filesystem::path> targets;
  std::vector<std::string> arguments;
  debugger::SourceOptions sources;
  interp::Options interpreter;
  solver::SolverOptions solver;
  merge::Coverage coverage = merge::Coverage::Error;
  Limits limits;
  std::filesystem::path out = "breakpath-out";
};

} // namespace breakpath::analyzer
