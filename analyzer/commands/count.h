// `breakpath count` as a function: how many inputs take each path, reach each line and have each
// bug.
#pragma once

#include "solver/counter.h"
#include "suite/options.h"
#include "suite/results.h"

namespace breakpath::analyzer {

/// A sum of counts, of which some may be missing.
struct Amount {
  solver::BigInteger known;
  /// If not, there are at least `known`.
  bool isExact = true;

  void add(const Amount& other) { known += other.known, isExact &= other.isExact; }
};

struct Counts {
  struct Path {
    Amount inputs;
    /// Such as "exit 0".
    std::string ending;
    debugger::Input example;
  };
  struct Line {
    Amount inputs;
    suite::Location location;
  };
  struct Bug {
    Amount inputs;
    suite::Location location;
    std::string kind;
  };

  /// All inputs of the stated sizes, with the results of input functions that any path decides on.
  solver::BigInteger total;
  std::vector<Path> paths;
  std::vector<Line> lines;
  std::vector<Bug> bugs;
  /// Why some amount is not exact.
  std::vector<suite::Incompleteness> incompleteBecause;
};

/// Follows every path, with no merging. Throws UserError if it cannot start.
Counts count(suite::RunOptions options, Cancellation& cancellation);

} // namespace breakpath::analyzer
