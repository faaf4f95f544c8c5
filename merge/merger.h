// Path merging by interpolation: a path is pruned if it can do nothing that was not seen before.
//
//   if (in[0]) log++;        When both sides of the second `if` are done, all that they needed is
//   if (in[1] < 8)           carried back to it: here nothing, as `in[1] < 8` itself keeps the
//     table[in[1]] = 1;      store in bounds. The path with the other `log` then ends there.
//
// The Merger keeps the open part of the execution tree. Each path brings a Trail, its trace since
// its last fork. When a path ends, its formula is carried back to that fork; when both sides of a
// fork have ended, their formulas are joined, kept, and carried further back. An incomplete path
// proves nothing, and so no fork above it gets a formula. The order of exploration does not matter.
#pragma once

#include "merge/coverage.h"
#include "merge/explanation.h"
#include "merge/formula_table.h"
#include "merge/recurrence.h"
#include "merge/tidy.h"

#include <array>
#include <memory>

namespace breakpath::merge {

struct Junction;

/// Travels with a path.
struct Trail {
  /// The last fork, if the path has been traced since. A path that is not traced has none.
  std::shared_ptr<Junction> junction;
  interp::Trace trace;
  /// Where in the trace the current node starts, if it is a decision at which paths may merge.
  std::optional<size_t> decisionStart;
  std::shared_ptr<const Turns> turns;
  /// The number of the junction. They count from zero.
  uint64_t fork = 0;
  /// A proof has shown that no input, however long, leads from here to a new bug.
  bool isSafe = false;
  /// Once the path has merged, if it is among the first to do so.
  std::shared_ptr<const Explanation> explanation;
};

class Merger {
public:
  Merger(Coverage coverage, solver::Context& terms, solver::Solver& solver,
         const interp::SubObjects& subObjects);

  /// Whether paths should be traced now. Where merging does not pay, it stops for a while.
  bool wantsTraces() const { return coverage_ != Coverage::Path && restingForks_ == 0; }

  /// At a fork. `trace` is the running path's, or null if it is not traced. Gives the other's
  /// trail.
  Trail fork(Trail& trail, bool isTraced, const interp::State& other, interp::Trace otherTrace);

  /// If either is true, the path has ended and its trail is spent.
  bool mergesAtDecision(Trail& trail, interp::ExecutionContext& path);
  bool mergesAtLoop(Trail& trail, interp::ExecutionContext& path);

  /// Whether to try a proof that the remainder of the path holds nothing new, from the current
  /// statement, which heads a loop if that has turned.
  bool wantsProof(const interp::ExecutionContext& path, uint64_t turns, bool isAudit);
  /// Merged if it succeeds. Suspended if it may once other paths have taken their branches.
  std::optional<interp::Ending::Reason> prove(Trail& trail, interp::ExecutionContext& path,
                                              bool isAudit);
  /// The path has ended at an exit or a bug.
  void finish(Trail& trail, const interp::State& state) { finish(trail, state, {}); }
  /// The path proves nothing.
  static void spoil(Trail& trail) { trail.trace.add({interp::TraceEvent::Unexplainable}); }

  /// The frame's current node has this bug. Guards that only rule it out are void from now on.
  void bugFound(const interp::Frame& frame, interp::BugKind kind);

private:
  /// What a place has cost and saved so far.
  struct Account {
    int64_t credit = 0;
    uint64_t skipped = 0;
  };

  /// How proofs from one loop have fared.
  struct Proofs {
    bool haveSucceeded = false;
    uint64_t failures = 0;
    uint64_t turnsToSkip = 0;
    /// The branches and bugs that were known at the last one.
    uint64_t known = 0;
  };

  void finish(Trail& trail, const interp::State& state, Summary after);
  std::optional<Summary> close(Junction& junction);
  std::optional<Summary> carry(Summary after, const interp::Trace& trace, size_t begin, size_t end,
                               const interp::State& state);
  void addLiveConditions(Summary& summary, const Junction& junction);
  void charge(uint64_t cost);

  Coverage coverage_;
  const interp::SubObjects& subObjects_;
  Vocabulary vocabulary_;
  std::set<Check> found_;
  Tidier tidier_;
  FormulaTable table_;
  Recurrences recurrences_;
  std::unordered_map<const ir::Node*, Account> accounts_;
  /// The second is for audits, which must not change when other paths are proved.
  std::array<std::unordered_map<const ir::Node*, Proofs>, 2> proofs_;
  int64_t credit_;
  uint64_t forksSinceRest_ = 0;
  uint64_t restingForks_ = 0;
  uint64_t rests_ = 0;
  uint64_t junctions_ = 0;
  uint64_t merges_ = 0;
};

} // namespace breakpath::merge
