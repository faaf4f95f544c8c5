// All that a suite holds, in memory. A worker's report and a job's result are suites too, and a
// whole run is what they add up to.
#pragma once

#include "suite/code_record.h"
#include "suite/options.h"
#include "suite/report_data.h"
#include "suite/results.h"
#include "suite/test.h"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace breakpath::suite {

/// An input as the solver sees it: the variables that are not zero, by name.
using Assignment = std::map<std::string, uint64_t>;

/// The same in a form that a path can give at no cost, as a run may end with very many waiting.
struct NamedModel {
  /// By variable. Many share it, and it may grow.
  std::shared_ptr<const std::vector<std::string>> names;
  solver::Model values;

  static NamedModel of(const Assignment& input);
};

/// The paths that go with `input` until they have met this many conditions. By default, all.
struct Subtree {
  NamedModel input;
  uint64_t conditions = 0;
  /// A hash of the forks on the way, by which it is known to be the same subtree.
  uint64_t route = 0;
  bool coversNewBranch = false;
  /// Inputs for the other sides of those forks, if they are known. They spare the solver.
  std::vector<NamedModel> siblings;
};

/// The paths from that of one input up to that of another, which is excluded.
struct Range {
  std::optional<Assignment> from;
  std::optional<Assignment> to;

  bool isBounded() const { return from || to; }
};

/// A path that was split for a reason of our own, and that another part may therefore have too.
struct SplitPath {
  /// Empty if it has none.
  std::string test;
  bool isMerged = false;
};

/// What it takes to go on with an exploration.
struct Progress {
  /// A hash of the binary.
  std::string program;
  Range range;
  std::vector<Subtree> open;
  /// Why those are open.
  std::optional<std::string> stoppedBecause;
  std::map<uint64_t, SplitPath> splitPaths;
  /// Tests that no finished path gave. They go when the exploration finishes, so that its suite
  /// does not depend on luck.
  std::set<std::string> provisionalTests;
  /// Only during an update: the old tests that have run with every check, and how each ended.
  std::map<std::string, Outcome> replayed;
  /// Only in its file: a hash of the tests of the suite that it belongs to.
  std::string stamp;

  /// Of a run that was split: a hash of the plan, how many jobs it has, and which of them this is.
  /// The part that was explored before the split is number 0.
  std::string plan;
  uint64_t jobs = 0;
  uint64_t job = 0;
};

/// What a test did when it ran natively.
struct Behaviour {
  /// Such as "exit status 0" or "SIGABRT".
  std::string ending;
  std::string outputHash;
  /// Its first bytes, unless they may tell of the user's files or environment.
  std::optional<std::string> output;
};

/// Why a test stays whatever the limit. Each outranks those before it.
enum class Purpose : uint8_t {
  /// It took a new branch for the helpers, which counts until the exploration has finished.
  HelpersBranch,
  Branch,
  /// The last edit changed what it does, and the update has printed a command to replay it.
  ChangedBehaviour,
  /// It once had a bug, and shows it if that comes back.
  FixedBug,
};

/// The solver's records, by their keys.
using Answers = std::map<std::string, std::string>;

struct Suite {
  Results results;
  /// By their paths within the suite.
  std::map<std::string, Test> tests;
  /// The files of tests that were read, so that they can be written back byte for byte.
  std::map<std::string, std::string> texts;
  std::map<std::string, Behaviour> behaviours;
  std::map<std::string, Purpose> purposes;
  Answers answers;
  /// Of merged paths that have no test.
  std::set<Assignment> mergedInputs;
  Progress progress;
  ReportData reportData;
  CodeRecord code;

  /// Gives its path within the suite.
  std::string add(Test test);
  std::string addProvisional(Test test);
  void keepFor(Purpose purpose, const std::string& test);
  /// With all that is on record for it.
  void drop(const std::string& test);
  /// Takes the tests that it lacks from an earlier suite, with their records.
  void takeTestsOf(const Suite& earlier);
  /// Each bug is there once. A finding with a provisional test gives way to one without.
  void addFinding(Finding finding);
  /// Once no path is open, and unless some inputs were not followed. A finding keeps its test,
  /// which a later one may still replace.
  void dropProvisional();
  /// Adds what was found in other paths of the same program. Its open subtrees are not taken.
  void absorb(Suite part);
};

/// The kind of the build note that says why there was no fuzzing.
inline constexpr const char* noFuzzerNote = "no-fuzzer";

/// Whether both have the same kind and place, and so are reported once.
bool isSameBug(const Finding& one, const Finding& other);

/// That of a test which ends at such a bug.
Outcome outcomeAt(interp::BugKind kind);

std::string pathInSuite(const Test& test);

} // namespace breakpath::suite
