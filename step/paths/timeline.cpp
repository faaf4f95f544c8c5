#include "step/paths/timeline.h"

#include "analyzer/executor/limits.h"

#include <algorithm>

namespace breakpath::step {

using interp::Ending;
using interp::ExecutionContext;
using interp::Frame;

Timeline::Timeline(DebugTarget& debuggee, SeenTree& tree)
    : debuggee_(debuggee), tree_(tree), state_(debuggee.origin) {}

void Timeline::restart() {
  state_ = debuggee_.origin;
  position_ = Position::NotStarted;
  isBeforeNode_ = false;
  needsSnapshot_ = true;
  visits_.clear();
  decisions_.clear();
  conditionMoments_.clear();
  snapshots_.clear();
  dataflow_.rollBack({});
  bug_.reset();
}

const interp::State& Timeline::state() {
  state_.model = debuggee_.input.model;
  return state_;
}

Time Timeline::statementOf(Moment moment) const {
  while (moment.time > 0 && visits_[moment.time].depth > moment.depth) --moment.time;
  return moment.time;
}

void Timeline::markStop() {
  if (position_ == Position::AtStatement) visits_.back().wasStop = true;
}

void Timeline::takeSnapshot() {
  snapshots_.push_back({state_, now(), isBeforeNode_, decisions_.size(), dataflow_.mark()});
  needsSnapshot_ = false;
}

void Timeline::assume(solver::Expr condition, std::string text, const ir::Place& place) {
  const Moment moment{now(), static_cast<uint32_t>(state_.frames.size())};
  const Edge edge{
      .kind = Edge::Assumed, .condition = condition, .place = place, .text = std::move(text)};
  decisions_.push_back({edge, tree_.add(node(), edge), moment, state_.condition.size()});
  conditionMoments_.push_back(moment);
  state_.condition = state_.condition.with(condition);
  bug_.reset();
  needsSnapshot_ = true;
  if (position_ == Position::AtStatement) takeSnapshot();
}

void Timeline::rewind(Time time, size_t conditions) {
  while (snapshots_.size() > 1 &&
         (snapshots_.back().time > time || snapshots_.back().state.condition.size() > conditions))
    snapshots_.pop_back();
  const Snapshot& snapshot = snapshots_.back();
  const std::vector<Visit> again(visits_.begin() + snapshot.time + 1, visits_.begin() + time + 1);
  state_ = snapshot.state;
  isBeforeNode_ = snapshot.isBeforeNode;
  position_ = Position::AtStatement;
  visits_.resize(snapshot.time + 1);
  decisions_.resize(snapshot.decisions);
  conditionMoments_.resize(state_.condition.size() - debuggee_.origin.condition.size());
  dataflow_.rollBack(snapshot.dataflow);
  needsSnapshot_ = false;
  bug_.reset();
  if (!again.empty()) {
    const Interruption::Hold hold(debuggee_.interruption);
    isReplaying_ = true;
    follow({[&](ir::StatementId, const Frame&) { return now() == time; },
            [](const Frame&, interp::NodeRange) { return false; }});
    isReplaying_ = false;
    if (now() == time) std::ranges::copy(again, visits_.end() - std::ssize(again));
  }
  visits_.back().ranNatively = false;
}

Timeline::Halt Timeline::advance(const Goal& goal) {
  bug_.reset();
  returned_.reset();
  // A path that was cut short may be in the middle of a node.
  const auto recover = [&] { visits_.empty() ? restart() : rewind(now()); };
  Halt reason = Halt::Abandoned;
  try {
    reason = follow(goal);
  } catch (const std::exception&) {
    recover();
    throw;
  }
  if (reason == Halt::Interrupted || reason == Halt::Abandoned || reason == Halt::Excluded)
    recover();
  return reason;
}

Timeline::Halt Timeline::follow(const Goal& goal) {
  goal_ = &goal;
  state_.model = debuggee_.input.model;
  depth_ = state_.frames.size();
  trace_ = {};
  ExecutionContext path(debuggee_.environment, *this, state_);
  dataflow_.enter(path);
  Ending ending;
  do {
    if (otherSide_) state_ = *std::exchange(otherSide_, std::nullopt);
    halt_.reset();
    repeatsNode_ = false;
    ending = debuggee_.interpreter.follow(*this, state_, {}, &trace_);
  } while (otherSide_ || repeatsNode_);
  readTrace(path);
  debuggee_.input.noteTaken(state_.input);
  if (halt_) return *halt_;
  return haltFor(ending);
}

Timeline::Halt Timeline::haltFor(const Ending& ending) {
  tree_.addEnding(node(), ending);
  position_ = Position::Ended;
  exitStatus_ = ending.exitStatus;
  switch (ending.reason) {
  case Ending::Exited: return Halt::Exited;
  case Ending::Cancelled: return Halt::Interrupted;
  case Ending::Excluded: return Halt::Excluded;
  default: return Halt::Abandoned;
  }
}

Flow Timeline::halt(Halt reason) {
  halt_ = reason;
  position_ = reason == Halt::Arrived ? Position::AtStatement
              : state_.frames.empty() ? Position::Ended
                                      : Position::InStatement;
  return Flow::Stop;
}

/// Takes in what the path has done since it was last looked at.
void Timeline::readTrace(ExecutionContext& path) {
  conditionMoments_.resize(state_.condition.size() - debuggee_.origin.condition.size(),
                           {now(), depth_});
  // A harness may have chosen another input.
  if (!state_.model.isSameAs(debuggee_.input.model)) debuggee_.input.model = state_.model;
  if (!trace_.events.empty()) dataflow_.read(path, trace_);
  depth_ = state_.frames.size();
}

Flow Timeline::visit(ExecutionContext& path, ir::StatementId statement, bool isBeforeNode) {
  constexpr Time betweenLooks = 1 << 16;
  readTrace(path);
  visits_.push_back({statement, depth_});
  isBeforeNode_ = isBeforeNode;
  // Copies grow rarer on a long path, which bounds their memory and hardly slows going back.
  if (needsSnapshot_ || now() - snapshots_.back().time >= 256 + now() / 512 + Time{depth_} * 4 ||
      decisions_.size() - snapshots_.back().decisions >= 16 + decisions_.size() / 512 + depth_ / 16)
    takeSnapshot();
  if (goal_->stopsAt(statement, *state_.frames.back())) return halt(Halt::Arrived);
  if (now() % betweenLooks == 0 && !isReplaying_)
    if (const auto limit = analyzer::reachedMemoryLimit(debuggee_.options.limits)) {
      news_.incompleteBecause.push_back({interp::Incompleteness::Limit, *limit});
      return halt(Halt::Interrupted);
    }
  return Flow::Continue;
}

Flow Timeline::reaches(ExecutionContext& path) {
  const ir::StatementId statement = state_.frames.back()->node().statement;
  if (!isBeforeNode_) {
    if (visit(path, statement, true) == Flow::Stop) return Flow::Stop;
    // The interpreter holds a reference to the frame, which a snapshot must not share.
    if (snapshots_.back().time == now()) snapshots_.back().state.frames.back().edit();
  }
  isBeforeNode_ = false;
  if (state_.hotRange && !goal_->allowsNativeRun(*state_.frames.back(), *state_.hotRange))
    state_.hotRange.reset();
  // Until then there is nothing to trace.
  trace_.isRecording = state_.input.anyTaken || debuggee_.environment.image.analysis.reasonOf(
                                                    statement) == taint::Site::Input;
  return Flow::Continue;
}

Flow Timeline::tookOver(ExecutionContext& path) {
  needsSnapshot_ = true;
  readTrace(path);
  dataflow_.enter(path);
  const Frame& frame = *state_.frames.back();
  if (frame.pc == debuggee_.program.statements[frame.statement].begin + 1 &&
      visit(path, frame.statement, false) == Flow::Stop)
    return Flow::Stop;
  return calledOrReturned(path);
}

Flow Timeline::returns(ExecutionContext&, const interp::Value& result) {
  if (state_.frames.back()->serial == goal_->returnFrom) returned_ = result;
  return Flow::Continue;
}

Flow Timeline::calledOrReturned(ExecutionContext& path) {
  readTrace(path);
  dataflow_.enter(path);
  if (state_.frames.empty()) return Flow::Continue;
  const Frame& frame = *state_.frames.back();
  if (frame.awaits == Frame::Awaits::Exit) visits_.back().ranNatively = true;
  if (frame.awaits != Frame::Awaits::Nothing) return Flow::Continue;
  trace_.isRecording |=
      debuggee_.environment.image.analysis.reasonOf(frame.statement) == taint::Site::Input;
  return frame.serial < goal_->returnFrom && debuggee_.isUsers(frame.function())
             ? halt(Halt::Returned)
             : Flow::Continue;
}

void Timeline::asks(Labels labels, std::optional<bool> onlyAnswer) {
  if (!onlyAnswer) {
    askedLabels_ = labels;
    return;
  }
  const Edge edge = forcedEdge(debuggee_.environment, state_, labels, *onlyAnswer);
  decisions_.push_back({edge, tree_.add(node(), edge), {now(), depth_}, state_.condition.size()});
}

Flow Timeline::forked(interp::State&& other, interp::Trace&&) {
  const auto sides =
      edgesOfFork(debuggee_.environment, other, std::exchange(askedLabels_, std::nullopt));
  const bool isFalseSide = other.model.isSameAs(debuggee_.input.model);
  decisions_.push_back({sides[isFalseSide],
                        tree_.add(node(), sides) + isFalseSide,
                        {now(), depth_},
                        state_.condition.size()});
  if (!isFalseSide) return Flow::Continue;
  otherSide_ = std::move(other);
  return Flow::Stop;
}

bool Timeline::wantsFinding(interp::BugKind kind, const ir::Place& place) {
  return wasAskedIfNew_ = !isReplaying_ && toldBugs_.emplace(kind, place).second;
}

Flow Timeline::reachedBug(const interp::State& state, interp::BugKind kind, const ir::Place& place,
                          std::optional<interp::Finding>&& finding) {
  // A leak is that of all inputs of the path, whichever was chosen to show it.
  const bool isCurrent =
      state.model.isSameAs(debuggee_.input.model) || kind == interp::BugKind::Leak;
  if (finding && isCurrent)
    finding->input = debuggee_.environment.inputs.valuesOf(debuggee_.input.model, state.input);
  if (finding) tree_.addBug(node(), kind, place);

  if (!isCurrent) {
    if (finding) news_.possibleBugs.push_back(std::move(*finding));
    return Flow::Continue;
  }
  if (!wasAskedIfNew_ && !isReplaying_) {
    // A node changes nothing before its checks, so it can be done again to hear of the bug.
    toldBugs_.erase({kind, place});
    repeatsNode_ = true;
    return Flow::Stop;
  }
  bug_ = std::move(finding);
  return halt(Halt::Bug);
}

void Timeline::incomplete(const interp::Incompleteness& reason) {
  if (toldReasons_.insert(reason.key()).second) news_.incompleteBecause.push_back(reason);
}

} // namespace breakpath::step
