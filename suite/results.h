// What a run found, in terms that outlive the parsed program.
#pragma once

#include "debugger/build_report.h"
#include "interp/state/finding.h"

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace breakpath::suite {

using interp::Finding;
using interp::Incompleteness;
using ir::Location;

struct Statistics {
  uint64_t paths = 0;
  uint64_t merged = 0;
  uint64_t tests = 0;
  uint64_t stops = 0;
  uint64_t launches = 0;
  uint64_t divergences = 0;
  uint64_t queries = 0;
  uint64_t solverCalls = 0;
  uint64_t storeHits = 0;
  uint64_t testsKept = 0;
  uint64_t testsAdded = 0;
  uint64_t testsDropped = 0;
  uint64_t nodesSymbolic = 0;
  uint64_t nodesConcrete = 0;
  uint64_t inputsRun = 0;
  uint64_t inputsFuzzed = 0;
};

/// As in reports.
inline constexpr auto statisticNames =
    std::to_array<std::pair<const char*, uint64_t Statistics::*>>(
        {{"paths", &Statistics::paths},
         {"merged", &Statistics::merged},
         {"tests", &Statistics::tests},
         {"stops", &Statistics::stops},
         {"launches", &Statistics::launches},
         {"divergences", &Statistics::divergences},
         {"queries", &Statistics::queries},
         {"solver_calls", &Statistics::solverCalls},
         {"store_hits", &Statistics::storeHits},
         {"tests_kept", &Statistics::testsKept},
         {"tests_added", &Statistics::testsAdded},
         {"tests_dropped", &Statistics::testsDropped},
         {"nodes_symbolic", &Statistics::nodesSymbolic},
         {"nodes_concrete", &Statistics::nodesConcrete},
         {"inputs_run", &Statistics::inputsRun},
         {"inputs_fuzzed", &Statistics::inputsFuzzed}});

/// How much of the user's own code was reached, of that which calls lead to from the entry point.
/// All zero if that is not on record.
struct Reach {
  uint64_t lines = 0;
  uint64_t linesReached = 0;
  uint64_t branches = 0;
  uint64_t branchesReached = 0;
  /// Not seen to be reached, but in code that ran natively.
  uint64_t branchesUnseen = 0;

  /// Of the branches. Code with none counts as covered once it is reached.
  double percent() const;
};

/// As in reports.
inline constexpr auto reachNames = std::to_array<std::pair<const char*, uint64_t Reach::*>>(
    {{"lines", &Reach::lines},
     {"lines_reached", &Reach::linesReached},
     {"branches", &Reach::branches},
     {"branches_reached", &Reach::branchesReached},
     {"branches_unseen", &Reach::branchesUnseen}});

/// What a function without source has cost: input that it was given had to be concretized.
struct ConcretizedInput {
  std::string function;
  uint64_t calls = 0;
  /// The bytes of input that the concretized values were made of, over all those calls.
  uint64_t bytes = 0;
};

/// What the solver has spent on one line.
struct ExpensiveLine {
  Location location;
  uint64_t queries = 0;
  uint64_t milliseconds = 0;
};

/// A branch that no input took, though its decision was reached.
struct BlockingBranch {
  Location location;
  /// Such as "`depth > 8` is true".
  std::string what;
  /// How many statements that were not reached it leads to.
  uint64_t statements = 0;
};

struct Results {
  std::vector<Finding> bugs;
  /// Of an earlier build. An update stopped before it could tell whether they are still there.
  std::vector<Finding> unreachedBugs;
  /// The old tests that an update had no time for.
  std::vector<std::string> testsNotRun;
  /// The entries that match none of the bugs, each with its file and line.
  std::vector<std::string> unusedSuppressions;
  std::vector<Incompleteness> incompleteBecause;
  std::vector<debugger::BuildNote> buildNotes;
  Statistics statistics;
  /// Only a range of paths, or one job of several, was asked for.
  bool isPartial = false;
  /// It stopped with paths left, and can go on.
  bool isResumable = false;
  bool hasConnections = false;
  Reach reach;
  /// The most expensive first.
  std::vector<ConcretizedInput> concretizedInput;
  /// These two are only of a run that did not finish, and have the largest first.
  std::vector<ExpensiveLine> expensiveLines;
  std::vector<BlockingBranch> blockingBranches;
  /// Where the time went, by names such as "solver".
  std::map<std::string, double> seconds;

  /// Those that are not suppressed.
  size_t openBugs() const;
  /// The bugs, and then the unreached ones.
  std::vector<Finding> knownBugs() const;
  /// Whether it is the test of one of `bugs`.
  bool isTestOfBug(const std::string& test) const;
  bool isComplete() const { return incompleteBecause.empty(); }
  /// Whether a limit has left paths unexplored.
  bool isCutShort() const;
  /// Whether some inputs were concretized away, or given up by the solver.
  bool hasLostInput() const;
  void addConcretizedInput(const ConcretizedInput& more);
  void addExpensiveLine(const ExpensiveLine& more);
};

} // namespace breakpath::suite
