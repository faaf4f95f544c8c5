// Going forward and back.
#include "step/session/session.h"

#include "step/syntax/command_error.h"

#include <algorithm>
#include <array>

namespace breakpath::step {
namespace {

using interp::Frame;
using interp::NodeRange;

Goal noGoal() {
  return {[](ir::StatementId, const Frame&) { return false; },
          [](const Frame&, NodeRange) { return true; }};
}

/// The start of the last line before `from`, in a frame of at most `depth`, or where the user
/// stopped.
std::optional<Time> previousLine(const DebugTarget& debuggee, const std::deque<Visit>& visits,
                                 Time from, uint32_t depth, bool entersCalls) {
  std::optional<Time> found;
  for (Time at = from; at-- > 0;) {
    const Visit& visit = visits[at];
    const bool isLine = debuggee.isLine(visit.statement);
    if (!entersCalls && visit.depth > depth && !visit.wasStop) continue;
    if (found && (visit.depth != depth || !isLine ||
                  !isOnSameLine(debuggee.placeOf(visit.statement),
                                debuggee.placeOf(visits[*found].statement)))) {
      if (visit.depth > depth && !isLine) continue;
      break;
    }
    if (isLine) {
      found = at;
      depth = visit.depth;
      if (visit.wasStop) break;
    } else if (debuggee.program.statements[visit.statement].begin == 0) {
      // An earlier frame at this depth is another call.
      depth = std::min<uint32_t>(depth, visit.depth - 1);
    }
  }
  return found;
}

} // namespace

Session::Arrival Session::move(const Goal& goal, bool heedsBreakpoints,
                               std::vector<ir::StatementId> watched) {
  std::vector<bool> isBreakpoint(debuggee.program.statements.size());
  for (const auto& [number, breakpoint] : breakpoints_)
    for (const ir::StatementId statement : breakpoint.statements) {
      isBreakpoint[statement] = heedsBreakpoints;
      if (heedsBreakpoints) watched.push_back(statement);
    }
  if (watched != watched_) debuggee.interpreter.bridge().watch(watched_ = std::move(watched));

  checkWatchpoints(false);
  const bool watches = heedsBreakpoints && std::ranges::any_of(breakpoints_, [](const auto& each) {
                         return each.second.watch.has_value();
                       });

  bool isAtGoal = false;
  Goal withBreakpoints = goal;
  withBreakpoints.stopsAt = [&](ir::StatementId statement, const Frame& frame) {
    return (isAtGoal = goal.stopsAt(statement, frame)) || isBreakpoint[statement] ||
           (watches && debuggee.isLine(statement));
  };
  if (watches) withBreakpoints.allowsNativeRun = [](const Frame&, NodeRange) { return false; };
  const Interruption::Limit limit(debuggee.interruption, debuggee.options.limits.seconds);
  selected_ = 0;
  while (true) {
    const Halt halt = timeline_.advance(withBreakpoints);
    const bool isPaused = halt == Halt::Arrived || halt == Halt::Returned;
    const uint64_t watchpoint = isPaused && watches ? checkWatchpoints(true) : 0;
    uint64_t breakpoint = halt == Halt::Arrived && heedsBreakpoints ? hitBreakpoint() : 0;
    if (breakpoint == 0) breakpoint = watchpoint;
    if (halt != Halt::Arrived || breakpoint != 0 || isAtGoal) return {halt, breakpoint};
  }
}

void Session::run(std::string_view redirection) {
  if (!redirection.empty() && !redirection.starts_with('<'))
    throw CommandError(
        "the program's arguments go after -- on the command line of `breakpath step`");
  if (!redirection.empty()) {
    const InputChange change = parseInputChange(redirection);
    debuggee.input.set(debuggee.input.parts().front(), readInputFile(change.file));
  }
  timeline_.restart();
  announce(move(noGoal()), true);
}

void Session::start() {
  timeline_.restart();
  const std::string& entry = entryFunction().name;

  Goal goal = noGoal();
  goal.stopsAt = [&](ir::StatementId statement, const Frame& frame) {
    const bool isEntry = frame.function().name == entry;
    return isEntry && debuggee.isLine(statement);
  };
  announce(move(goal), true);
}

void Session::runToBug() {
  if (!timeline_.isRunning()) timeline_.restart();
  debuggee.checkLoopsInFull(true);
  const Arrival arrival = move(noGoal(), false);
  needsFullBudget_ |=
      arrival.halt == Halt::Bug && DebugTarget::isDeepInQuietWork(timeline_.state());
  debuggee.checkLoopsInFull(needsFullBudget_);
  announce(arrival, true);
}

void Session::resume(uint64_t count) {
  requireRunning();
  Arrival arrival;
  do arrival = move(noGoal());
  while (--count > 0 && arrival.halt == Halt::Arrived);
  announce(arrival, true);
}

Goal Session::lineGoal(Verb verb) {
  const bool isRunning = timeline_.isRunning();
  const bool staysInFrame = verb == Verb::Next || verb == Verb::Until;
  const uint64_t number = staysInFrame ? selected_ : 0;
  const uint64_t serial = isRunning ? frame(number).serial : 0;
  const bool isAtStatement = number == 0 && timeline_.position() == Timeline::Position::AtStatement;
  const ir::StatementId from = isAtStatement ? timeline_.visits().back().statement
                               : isRunning   ? frame(number).statement
                                             : ir::StatementId{};
  const auto isElsewhere = [this, from](ir::StatementId statement) {
    return debuggee.isLine(statement) &&
           !isOnSameLine(debuggee.placeOf(statement), debuggee.placeOf(from));
  };
  const auto stopsAt = [=, this](ir::StatementId statement, const Frame& frame) {
    if (staysInFrame && frame.serial > serial) return false;
    if (verb == Verb::Site && !debuggee.environment.image.analysis.reasonOf(statement))
      return false;
    if (frame.serial != serial) return debuggee.isLine(statement);
    // A `for` loop's increment follows its body, but stands on an earlier line.
    return isElsewhere(statement) &&
           (verb != Verb::Until || (statement > from && debuggee.placeOf(statement).begin.line >
                                                            debuggee.placeOf(from).begin.line));
  };
  return {stopsAt, [=, this](const Frame& frame, NodeRange range) {
            return std::ranges::none_of(
                debuggee.environment.image.statementsIn(*frame.routine, range),
                [&](ir::StatementId statement) { return stopsAt(statement, frame); });
          }};
}

void Session::stepBy(Verb verb, uint64_t count) {
  if (verb != Verb::Site || timeline_.position() != Timeline::Position::NotStarted)
    requireRunning();
  Arrival arrival;
  do arrival = move(lineGoal(verb));
  while (--count > 0 && arrival.isAsWished() && !debuggee.interruption.isRequested());
  if (verb == Verb::Site && arrival.isAsWished()) {
    // In the order of Site::Reason.
    constexpr std::array reasons{"input may reach it", "its values differ from path to path",
                                 "it makes an access that may be out of bounds",
                                 "it derives a pointer for such an access"};
    showNews();
    say(Tone::Note, "Site: {}.",
        reasons.at(
            *debuggee.environment.image.analysis.reasonOf(timeline_.visits().back().statement)));
  }
  announce(arrival);
}

void Session::until(std::string_view location) {
  requireRunning();
  if (location.empty()) return announce(move(lineGoal(Verb::Until)));
  const Spot spot = parseSpot(location);
  if (!spot.condition.empty()) throw CommandError("`until` takes no condition; `tbreak` does");
  const std::vector<ir::StatementId> targets = statementsAt(debuggee, text_, spot, usualFile());
  Goal goal = noGoal();
  goal.stopsAt = [&](ir::StatementId statement, const Frame&) {
    return std::ranges::count(targets, statement) > 0;
  };
  goal.returnFrom = frame(selected_).serial;
  announce(move(goal, true, targets), true);
}

void Session::finish() {
  const Frame& leaving = frame(selected_);
  if (viewpoint().frame == 0) throw CommandError("`finish` means nothing in the outermost frame");
  const Type* type = symbols_.debug.resultOf(Symbols::codeOf(leaving));
  Goal goal = noGoal();
  goal.returnFrom = leaving.serial;
  // Code without source may call the program again before it returns.
  goal.stopsAt = [this, serial = leaving.serial](ir::StatementId statement, const Frame& frame) {
    return frame.serial < serial && debuggee.isLine(statement);
  };
  const Arrival arrival = move(goal);
  announce(arrival, true);
  if (arrival.halt != Halt::Returned || !timeline_.returned() || !type || !type->isScalar()) return;
  inspect(viewpoint(), [&](Evaluator& evaluator) {
    const Shown shown = show(evaluator, {type, *timeline_.returned()});
    say(Tone::Plain, "Value returned: {}{}", shown.text, remarkOn(shown));
  });
}

void Session::back(uint64_t count, bool entersCalls) {
  requireStarted();
  const std::deque<Visit>& visits = timeline_.visits();
  const bool isAtStatement = timeline_.position() == Timeline::Position::AtStatement;
  Time target = visits.size() - isAtStatement;
  uint32_t depth = timeline_.isRunning() ? timeline_.state().frames.size() : 1;
  uint64_t steps = 0;
  for (; steps < count; ++steps) {
    const std::optional<Time> earlier = previousLine(debuggee, visits, target, depth, entersCalls);
    if (!earlier) break;
    depth = visits[target = *earlier].depth;
  }
  if (steps == 0) throw CommandError("this is the first line of the program");
  goBackTo(target);
  showStop("", false);
}

void Session::backToBreakpoint() {
  requireStarted();
  const std::deque<Visit>& visits = timeline_.visits();
  std::map<ir::StatementId, uint64_t> numbers;
  for (const auto& [number, breakpoint] : breakpoints_)
    for (const ir::StatementId statement : breakpoint.statements)
      numbers.emplace(statement, number);
  std::optional<Time> first;
  for (Time at = visits.size() - (timeline_.position() == Timeline::Position::AtStatement);
       at-- > 0;) {
    if (debuggee.isLine(visits[at].statement)) first = at;
    const auto number = numbers.find(visits[at].statement);
    // One with a condition counts where it stopped.
    if (number == numbers.end() ||
        (!breakpoints_[number->second].condition.empty() && !visits[at].wasStop))
      continue;
    goBackTo(at);
    return showStop(fmt::format("Breakpoint {}, ", number->second), true);
  }
  if (!first) throw CommandError("this is the first line of the program");
  goBackTo(*first);
  showStop("Back at the start, ", true);
}

void Session::goBackTo(Time time, size_t conditions) {
  const std::deque<Visit>& visits = timeline_.visits();
  if (visits[time].ranNatively || (time + 1 < visits.size() && visits[time + 1].ranNatively))
    say(Tone::Note, "The rest of this loop ran natively, so this is the last of it that was seen.");
  const auto assumptions = [&] {
    std::vector<std::string> texts;
    for (const Decision& decision : timeline_.decisions())
      if (decision.edge.kind == Edge::Assumed) texts.push_back(decision.edge.text);
    return texts;
  };
  const std::vector<std::string> before = assumptions();
  timeline_.rewind(time, conditions);
  for (size_t i = assumptions().size(); i < before.size(); ++i)
    say(Tone::Note, "No longer assumed: {}", before[i]);
}

} // namespace breakpath::step
