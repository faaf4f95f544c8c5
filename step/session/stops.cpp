// What is said at a stop.
#include "step/session/session.h"

#include "step/paths/search.h"
#include "step/syntax/command_error.h"
#include "support/size.h"

#include <algorithm>

namespace breakpath::step {
namespace {

constexpr size_t mostNotes = 5;

} // namespace

void Session::showIncompleteness(const std::vector<interp::Incompleteness>& incompleteBecause) {
  for (const interp::Incompleteness& reason :
       std::span(incompleteBecause).first(std::min(incompleteBecause.size(), mostNotes)))
    say(Tone::Warning, "note: {}{}",
        reason.location
            ? fmt::format(
                  "{}:{}: ", std::filesystem::path(reason.location->file).filename().string(),
                  reason.location->begin.line)
            : "",
        reason.message);
  if (incompleteBecause.size() > mostNotes)
    say(Tone::Warning, "note: and {} more", incompleteBecause.size() - mostNotes);
}

void Session::showNews() {
  const Timeline::News news = timeline_.takeNews();
  showIncompleteness(news.incompleteBecause);
  for (const suite::Finding& bug : news.possibleBugs)
    if (!shownHazards_.contains({bug.kind, bug.location.file, bug.location.caret.line}))
      say(Tone::Warning, "On the way, another input has a bug at {}:{}: {} [{}]",
          std::filesystem::path(bug.location.file).filename().string(), bug.location.caret.line,
          bug.message, nameOf(bug.kind));
}

void Session::showOutlook() {
  const Outlook outlook =
      lookAtLine(debuggee, timeline_.state(), timeline_.visits().back().statement);
  for (const auto& [bug, isCurrent] : outlook.hazards) {
    shownHazards_.emplace(bug.kind, bug.location.file, bug.location.caret.line);
    say(isCurrent ? Tone::Error : Tone::Warning, "{}: {} [{}]",
        isCurrent ? "The current input has a bug here" : "A bug is possible here", bug.message,
        nameOf(bug.kind));
    if (isCurrent)
      knownBug_ = {debuggee.input.model, bug.kind};
    else
      showInput(bug.input);
  }
  if (outlook.isUnsure && !debuggee.interruption.isRequested())
    say(Tone::Note, "note: there was no quick answer to whether this line can fail");
}

std::string Session::frameText(uint64_t number) {
  constexpr size_t mostElements = 32;
  if (const ir::Function& function = frame(number).function(); function.isLibrary)
    return fmt::format("{} (...) in a library", function.name);
  std::string arguments;
  for (const Variable& variable : symbols_.variablesOf(frame(number))) {
    if (!variable.isParameter) continue;
    std::string text = "...";
    try {
      inspect(viewpoint(number), [&](Evaluator& evaluator) {
        const Operand operand = evaluator.evaluate(variable);
        if (operand.type->isScalar()) text = show(evaluator, operand, 0, mostElements).text;
      });
    } catch (const CommandError&) {
      text = "?";
    }
    arguments += fmt::format("{}{}={}", arguments.empty() ? "" : ", ", variable.name, text);
  }
  return fmt::format("{} ({}) at {}", frame(number).function().name, arguments,
                     text_.nameOf(placeOf(number)));
}

void Session::showStop(const std::string& prefix, bool namesFrame) {
  timeline_.markStop();
  listing_.reset();
  selectUsersFrame();
  const uint64_t serial = frame(selected_).serial;
  if (std::exchange(shownSerial_, serial) != serial || namesFrame)
    say(Tone::Heading, "{}{}", prefix, frameText(selected_));
  const ir::Place place = placeOf(selected_);
  screen_.print(Tone::Plain, text_.numberedLine(place.file, place.begin.line));
  showDisplays();
  if (timeline_.position() == Timeline::Position::AtStatement && selected_ == 0) showOutlook();
}

void Session::selectUsersFrame() {
  const size_t frames = timeline_.state().frames.size();
  for (selected_ = 0; selected_ < frames && !debuggee.isUsers(frame(selected_).function());)
    ++selected_;
  if (selected_ == frames) selected_ = 0;
}

void Session::announce(const Arrival& arrival, bool namesFrame) {
  showNews();
  switch (arrival.halt) {
  case Halt::Arrived:
  case Halt::Returned: {
    // A watchpoint has spoken for itself, and a temporary breakpoint is gone.
    const auto hit = breakpoints_.find(arrival.breakpoint);
    const bool isNamed =
        arrival.breakpoint != 0 && (hit == breakpoints_.end() || !hit->second.watch);
    return showStop(isNamed ? fmt::format("Breakpoint {}, ", arrival.breakpoint) : "",
                    namesFrame || arrival.breakpoint != 0);
  }
  case Halt::Exited:
    if (const auto status = timeline_.exitStatus())
      return say(Tone::Heading, "The program exited with status {}.", *status);
    return say(Tone::Heading, "The program exited.");
  case Halt::Bug:
    if (!timeline_.bug()) {
      say(Tone::Warning, "The path ends here, at a bug that the real process did not confirm.");
      break;
    }
    knownBug_ = {debuggee.input.model, timeline_.bug()->kind};
    screen_.print(*timeline_.bug());
    break;
  case Halt::Interrupted:
    say(Tone::Warning, "{}",
        debuggee.interruption.isRequested() ? "Interrupted."
                                            : "Paused at the limit of time or memory.");
    break;
  case Halt::Excluded:
    say(Tone::Warning, "The harness rules out every input that comes this way.");
    break;
  case Halt::Abandoned:
    say(Tone::Warning, "The path cannot be followed past this statement.");
    break;
  }
  if (!timeline_.isRunning()) return;
  // Ctrl-C is for the move, not for saying where it ended.
  const Interruption::Hold hold(debuggee.interruption);
  timeline_.markStop();
  listing_.reset();
  selectUsersFrame();
  shownSerial_ = frame(selected_).serial;
  say(Tone::Heading, "Stopped in {}", frameText(selected_));
  const ir::Place place = placeOf(selected_);
  if (!timeline_.bug())
    screen_.print(Tone::Plain, text_.numberedLine(place.file, place.begin.line));
  showDisplays();
}

} // namespace breakpath::step
