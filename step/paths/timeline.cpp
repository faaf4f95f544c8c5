#include "step/paths/timeline.h"

#include "analyzer/executor/limits.h"

#include <algorithm>

namespace breakpath::step {

using interp::Ending;
using interp::ExecutionContext;
using interp::Frame;

Timeline::Timeline(DebugTarget& debuggee, Tree& tree)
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
  decisions_.push_back({tree_.add(edge(), {.kind = Edge::Assumed,
                                           .condition = condition,
                                           .place = place,
                                           .text = std::move(text)}),
                        moment, state_.condition.size()});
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
  ExecutionContext context(debuggee_.engine, state_);
  dataflow_.enter(context);
  const DebugTarget::Observing observing(debuggee_, state_, *this, this);
  Ending ending;
  do {
    if (otherSide_) state_ = *std::exchange(otherSide_, std::nullopt);
    halt_.reset();
    repeatsNode_ = false;
    ending = debuggee_.interpreter.follow(state_, {}, &trace_);
  } while (otherSide_ || repeatsNode_);
  readTrace(context);
  debuggee_.input.noteTaken(state_.input);
  if (halt_) return *halt_;
  return haltFor(ending);
}

Timeline::Halt Timeline::haltFor(const Ending& ending) {
  tree_.addEnding(edge(), ending);
  position_ = Position::Ended;
  exitStatus_ = ending.exitStatus;
  switch (ending.reason) {
  case Ending::Exited: return Halt::Exited;
  case Ending::Cancelled: return Halt::Interrupted;
  case Ending::Excluded: return Halt::Excluded;
  default: return Halt::Abandoned;
  }
}

void Timeline::halt(Halt reason) {
  halt_ = reason;
  position_ = reason == Halt::Arrived ? Position::AtStatement
              : state_.frames.empty() ? Position::Ended
                                      : Position::InStatement;
  throw Ending{Ending::Suspended};
}

/// Takes in what the path has done since it was last looked at.
void Timeline::readTrace(ExecutionContext& context) {
  conditionMoments_.resize(state_.condition.size() - debuggee_.origin.condition.size(),
                           {now(), depth_});
  // A harness may have chosen another input.
  if (!state_.model.isSameAs(debuggee_.input.model)) debuggee_.input.model = state_.model;
  if (!trace_.events.empty()) dataflow_.read(context, trace_);
  depth_ = state_.frames.size();
}

void Timeline::visit(ExecutionContext& context, ir::StatementId statement, bool isBeforeNode) {
  constexpr Time betweenLooks = 1 << 16;
  readTrace(context);
  visits_.push_back({statement, depth_});
  isBeforeNode_ = isBeforeNode;
  // Copies grow rarer on a long path, which bounds their memory and hardly slows going back.
  if (needsSnapshot_ || now() - snapshots_.back().time >= 256 + now() / 512 + Time{depth_} * 4 ||
      decisions_.size() - snapshots_.back().decisions >= 16 + decisions_.size() / 512 + depth_ / 16)
    takeSnapshot();
  if (goal_->stopsAt(statement, *state_.frames.back())) halt(Halt::Arrived);
  if (now() % betweenLooks == 0 && !isReplaying_)
    if (const auto limit = analyzer::reachedMemoryLimit(debuggee_.options.limits)) {
      news_.incompleteBecause.push_back({interp::Incompleteness::Limit, *limit});
      throw Ending{Ending::Cancelled};
    }
}

void Timeline::reaches(ExecutionContext& context) {
  const ir::StatementId statement = state_.frames.back()->node().index;
  if (!isBeforeNode_) {
    visit(context, statement, true);
    // The interpreter holds a reference to the frame, which a snapshot must not share.
    if (snapshots_.back().time == now()) snapshots_.back().state.frames.back().edit();
  }
  isBeforeNode_ = false;
  if (state_.hotRange && !goal_->allowsNativeRun(*state_.frames.back(), *state_.hotRange))
    state_.hotRange.reset();
  // Until then there is nothing to trace.
  trace_.isRecording =
      state_.input.anyTaken || debuggee_.engine.analysis.reasonOf(statement) == taint::Site::Input;
}

void Timeline::tookOver(ExecutionContext& context) {
  needsSnapshot_ = true;
  readTrace(context);
  dataflow_.enter(context);
  const Frame& frame = *state_.frames.back();
  if (frame.pc == debuggee_.program.statements[frame.statement].begin + 1)
    visit(context, frame.statement, false);
  calledOrReturned(context);
}

void Timeline::returns(ExecutionContext&, const interp::Value& result) {
  if (state_.frames.back()->serial == goal_->returnFrom) returned_ = result;
}

void Timeline::calledOrReturned(ExecutionContext& context) {
  readTrace(context);
  dataflow_.enter(context);
  if (state_.frames.empty()) return;
  const Frame& frame = *state_.frames.back();
  if (frame.awaits == Frame::Awaits::Exit) visits_.back().ranNatively = true;
  if (frame.awaits != Frame::Awaits::Nothing) return;
  trace_.isRecording |= debuggee_.engine.analysis.reasonOf(frame.statement) == taint::Site::Input;
  if (frame.serial < goal_->returnFrom && debuggee_.isUsers(frame.function())) halt(Halt::Returned);
}

void Timeline::asks(std::span<const ir::Switch::Case> labels, std::optional<bool> onlyAnswer) {
  if (!onlyAnswer) {
    askedLabels_ = labels;
    return;
  }
  ExecutionContext context(debuggee_.engine, state_);
  decisions_.push_back({tree_.addForced(edge(), context, labels, *onlyAnswer),
                        {now(), depth_},
                        state_.condition.size()});
}

void Timeline::forked(interp::State other, interp::Trace) {
  ExecutionContext falseSide(debuggee_.engine, other);
  const auto [ifTrue, ifFalse] =
      tree_.addFork(edge(), falseSide, std::exchange(askedLabels_, std::nullopt));
  const bool holds = !other.model.isSameAs(debuggee_.input.model);
  decisions_.push_back({holds ? ifTrue : ifFalse, {now(), depth_}, state_.condition.size()});
  if (holds) return;
  otherSide_ = std::move(other);
  throw Ending{Ending::Suspended};
}

bool Timeline::isNew(interp::BugKind kind, const ir::Place& place) {
  return wasAskedIfNew_ =
             !isReplaying_ && toldBugs_.emplace(kind, place.file, place.caret.line).second;
}

void Timeline::endedAtBug(const interp::State& state, interp::BugKind kind, const ir::Place& place,
                          std::optional<interp::Finding> finding) {
  // A leak is that of all inputs of the path, whichever was chosen to show it.
  const bool isCurrent =
      state.model.isSameAs(debuggee_.input.model) || kind == interp::BugKind::Leak;
  if (finding && isCurrent)
    finding->input = debuggee_.engine.inputs.valuesOf(debuggee_.input.model, state.input);
  if (finding) tree_.addBug(edge(), kind, place);
  std::optional<suite::Bug> bug;
  if (finding) bug = debuggee_.describe(state, std::move(*finding));
  if (!isCurrent) {
    if (bug) news_.possibleBugs.push_back(std::move(*bug));
    return;
  }
  if (!wasAskedIfNew_ && !isReplaying_) {
    // A node changes nothing before its checks, so it can be done again to hear of the bug.
    toldBugs_.erase({kind, place.file, place.caret.line});
    repeatsNode_ = true;
    throw Ending{Ending::Suspended};
  }
  bug_ = std::move(bug);
  halt(Halt::Bug);
}

void Timeline::incomplete(const interp::Incompleteness& reason) {
  const ir::Place place = reason.place.value_or(ir::Place{});
  if (toldReasons_.emplace(reason.what, place.file, place.caret.line).second)
    news_.incompleteBecause.push_back(reason);
}

void Timeline::leftUnchecked(ir::StatementId statement) {
  if (toldUnchecked_.insert(statement).second) news_.unchecked.push_back(statement);
}

} // namespace breakpath::step
