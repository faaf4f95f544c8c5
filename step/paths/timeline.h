// The path that the user walks: it follows the current input, pauses where it is told to, and can
// go back to any statement that was interpreted.
//
// Time is the count of statements. To go back is to take up an earlier copy of the state and follow
// it again. There is a copy after each native run, so that never needs the process.
#pragma once

#include "analyzer/executor/keys.h"
#include "step/paths/dataflow.h"
#include "step/paths/tree.h"
#include "step/target/debug_target.h"

#include <set>

namespace breakpath::step {

using Time = size_t;

struct Visit {
  ir::StatementId statement = ir::none;
  /// The number of frames.
  uint32_t depth : 30 = 0;
  /// The user saw it.
  uint32_t wasStop : 1 = 0;
  /// The process took over here, and the statements that it ran have no visits.
  uint32_t ranNatively : 1 = 0;
};

/// When something joined the path.
struct Moment {
  Time time = 0;
  uint32_t depth = 0;
};

/// A question that input had a say in, or an assumption.
struct Decision {
  Edge edge;
  /// Where it leads in the tree.
  uint32_t node = 0;
  Moment moment;
  /// How many conditions the path had before it.
  size_t conditions = 0;
};

struct Goal {
  /// Asked at each statement, which is the innermost frame's.
  std::function<bool(ir::StatementId, const interp::Frame&)> stopsAt;
  /// Whether a hot loop or recursion may be left to the process.
  std::function<bool(const interp::Frame&, interp::NodeRange)> allowsNativeRun;
  /// It also stops once the frame with this serial number has returned.
  uint64_t returnFrom = 0;
};

class Timeline final : private interp::Controller, private interp::StepController {
public:
  enum class Position : uint8_t { NotStarted, AtStatement, InStatement, Ended };
  enum class Halt : uint8_t { Arrived, Returned, Bug, Interrupted, Exited, Excluded, Abandoned };

  /// What happened on the way, each only once in a session.
  struct News {
    std::vector<suite::Finding> possibleBugs;
    std::vector<interp::Incompleteness> incompleteBecause;
  };

  Timeline(DebugTarget& debuggee, SeenTree& tree);

  void restart();
  Halt advance(const Goal& goal);
  /// To the start of that visit. Assumptions made there stay, unless the path would then have more
  /// than `conditions`. The current input must take the path that far.
  void rewind(Time time, size_t conditions = ~size_t{0});
  /// The current input must meet it.
  void assume(solver::Expr condition, std::string text, const ir::Place& place);
  void markStop();

  Position position() const { return position_; }
  bool isRunning() const {
    return position_ == Position::AtStatement || position_ == Position::InStatement;
  }
  /// With the current input.
  const interp::State& state();
  const ir::Place& placeOf(const interp::Frame& frame) {
    return debuggee_.environment.image.placeOf(frame);
  }
  Time now() const { return visits_.size() - 1; }
  const std::deque<Visit>& visits() const { return visits_; }
  /// The visit of the statement in which that happened.
  Time statementOf(Moment moment) const;
  const std::vector<Decision>& decisions() const { return decisions_; }
  /// Parallel to the state's conditions, but for those that it starts with.
  const std::vector<Moment>& conditionMoments() const { return conditionMoments_; }
  uint32_t node() const { return decisions_.empty() ? 0 : decisions_.back().node; }
  Dataflow& dataflow() { return dataflow_; }

  // Of the last advance().

  News takeNews() { return std::exchange(news_, {}); }
  /// The one that the current input has here. Nothing if the process did not confirm it.
  const std::optional<suite::Finding>& bug() const { return bug_; }
  std::optional<int> exitStatus() const { return exitStatus_; }
  const std::optional<interp::Value>& returned() const { return returned_; }

private:
  struct Snapshot {
    interp::State state;
    Time time = 0;
    bool isBeforeNode = false;
    size_t decisions = 0;
    Dataflow::Mark dataflow;
  };

  Flow forked(interp::State&& other, interp::Trace&&) override;
  void asks(std::span<const ir::Switch::Case> labels, std::optional<bool> onlyAnswer) override;
  bool wantsFinding(interp::BugKind kind, const ir::Place& place) override;
  Flow reachedBug(const interp::State& state, interp::BugKind kind, const ir::Place& place,
                  std::optional<interp::Finding>&& finding) override;
  void incomplete(const interp::Incompleteness& reason) override;

  void nondetCall(const std::string& function, interp::State& state) override {
    debuggee_.input.noteNondetCall(function, state.input, &state.model);
  }

  interp::StepController* stepping() override { return this; }
  Flow reaches(interp::ExecutionContext& path) override;
  Flow tookOver(interp::ExecutionContext& path) override;
  Flow returns(interp::ExecutionContext& path, const interp::Value& result) override;
  Flow calledOrReturned(interp::ExecutionContext& path) override;

  Halt follow(const Goal& goal);
  Halt haltFor(const interp::Ending& ending);
  void readTrace(interp::ExecutionContext& path);
  Flow visit(interp::ExecutionContext& path, ir::StatementId statement, bool isBeforeNode);
  void takeSnapshot();
  Flow halt(Halt reason);

  DebugTarget& debuggee_;
  SeenTree& tree_;
  interp::State state_;
  Position position_ = Position::NotStarted;
  /// The Statement node of the last visit is still to be done.
  bool isBeforeNode_ = false;
  uint32_t depth_ = 0;
  std::deque<Visit> visits_;
  std::vector<Decision> decisions_;
  std::vector<Moment> conditionMoments_;
  std::deque<Snapshot> snapshots_;
  bool needsSnapshot_ = true;
  interp::Trace trace_;
  Dataflow dataflow_;

  const Goal* goal_ = nullptr;
  bool isReplaying_ = false;
  std::optional<Halt> halt_;
  std::optional<interp::State> otherSide_;
  std::optional<std::span<const ir::Switch::Case>> askedLabels_;
  /// The current input has a bug here that is yet to be described.
  bool repeatsNode_ = false;
  bool wasAskedIfNew_ = false;
  std::optional<suite::Finding> bug_;
  std::optional<int> exitStatus_;
  std::optional<interp::Value> returned_;
  News news_;
  std::set<analyzer::BugKey> toldBugs_;
  std::set<interp::Incompleteness::Key> toldReasons_;
};

} // namespace breakpath::step
