// Frames, their source, and the real process.
#include "analyzer/step/walk.h"

#include "analyzer/step/mistake.h"
#include "interp/machine/catch_up.h"
#include "interp/machine/hand_over.h"
#include "interp/semantics/control.h"
#include "support/size.h"

#include <algorithm>
#include <ranges>

namespace breakpath::step {
namespace {

constexpr uint32_t linesListed = 10;

} // namespace

void Walk::backtrace(uint64_t count) {
  const size_t frames = viewpoint().state.frames.size();
  for (uint64_t number = 0;
       number < std::min<uint64_t>(count, frames) && !stage.interruption.isRequested(); ++number)
    say(stage.isUsers(frame(number).function()) ? Tone::Plain : Tone::Note, "#{:<2} {}", number,
        frameText(number));
  if (frames > count) say(Tone::Note, "and {}", counted(frames - count, "more frame"));
}

void Walk::selectFrame(uint64_t number) {
  const size_t frames = viewpoint().state.frames.size();
  if (number >= frames)
    throw Mistake(fmt::format("there is no frame {}; the outermost is {}", number, frames - 1));
  selected_ = number;
  listing_.reset();
  shownSerial_ = frame(number).serial;
  say(Tone::Heading, "#{:<2} {}", number, frameText(number));
  const ir::Place place = placeOf(number);
  screen_.print(Tone::Plain, text_.numberedLine(place.file, place.begin.line));
}

void Walk::moveUp(int64_t count) {
  const int64_t outermost = std::ssize(viewpoint().state.frames) - 1;
  const uint64_t number =
      std::clamp<int64_t>(static_cast<int64_t>(selected_) + count, 0, outermost);
  if (number == selected_)
    throw Mistake(count > 0 ? "this is the outermost frame" : "this is the innermost frame");
  selectFrame(number);
}

void Walk::list(std::string_view argument) {
  const auto around = [](ir::FileId file, uint32_t line) {
    const uint32_t first = std::max(line, linesListed / 2 + 1) - linesListed / 2;
    return Listing{file, first, first + linesListed};
  };
  const auto at = [&](std::string_view location) {
    const Spot spot = parseSpot(location);
    if (spot.line > 0)
      return std::pair(spot.file.empty() ? usualFile() : text_.find(spot.file), spot.line);
    const ir::StatementId first = statementsAt(stage, text_, spot, ir::none).front();
    const ir::Place& place =
        stage.program.functions[stage.program.statements[first].function].place;
    return std::pair(place.file, place.caret.line);
  };
  const std::optional<ir::Place> here =
      timeline_.isRunning() ? std::optional(placeOf(selected_)) : std::nullopt;
  Listing wanted;
  if (const size_t comma = argument.find(','); comma != argument.npos) {
    const auto [file, first] = at(argument.substr(0, comma));
    wanted = {
        file, first,
        static_cast<uint32_t>(std::min<uint64_t>(
            parseCount(argument.substr(comma + 1)).value_or(first + linesListed - 1), 1 << 30)) +
            1};
    if (wanted.end <= first) throw Mistake("the last line comes before the first");
  } else if (!argument.empty() && argument != "-") {
    wanted = std::apply(around, at(argument));
  } else if (!listing_) {
    wanted = here ? around(here->file, here->begin.line)
                  : around(entryFunction().place.file, entryFunction().place.caret.line);
  } else if (argument.empty()) {
    wanted = {listing_->file, listing_->end, listing_->end + linesListed};
  } else {
    if (listing_->begin == 1)
      throw Mistake(fmt::format("this is the start of {}", text_.nameOf(listing_->file)));
    wanted = {listing_->file, std::max(listing_->begin, linesListed + 1) - linesListed,
              listing_->begin};
  }
  const size_t lines = text_.linesOf(wanted.file).size();
  if (wanted.begin > lines)
    throw Mistake(fmt::format("{} has only {}", text_.nameOf(wanted.file), counted(lines, "line")));
  wanted.end = std::min<size_t>(wanted.end, lines + 1);
  for (uint32_t line = wanted.begin; line < wanted.end; ++line) {
    const bool isHere = here && here->file == wanted.file && here->begin.line == line;
    screen_.print(isHere ? Tone::Heading : Tone::Plain,
                  text_.numberedLine(wanted.file, line, isHere ? '>' : ' '));
  }
  listing_ = wanted;
}

bool Walk::bringProcess(bool isWorthManyStops) {
  bool isThere = false;
  const bool isBeforeNode = timeline_.position() == Timeline::Position::AtStatement &&
                            frame(0).node().op == ir::Op::Statement;
  inspect(viewpoint(0), [&](Evaluator& evaluator) {
    interp::Path& path = evaluator.path;
    path.state.wantsMachineFor.reset();
    if (isBeforeNode) interp::beginStatement(path, path.frame(), path.frame().node().index);
    const interp::Waypoint waypoint = interp::innermostWaypoint(path);
    if (!isWorthManyStops && waypoint.statement != ir::none &&
        interp::isDearToReach(path, waypoint.statement))
      return;
    isThere = interp::reachWaypoint(path, waypoint, interp::Start::Nearest).reason ==
              debugger::Stop::Arrived;
    stage.engine.driver.depart();
  });
  return isThere;
}

void Walk::askDebugger(const std::string& command) {
  if (!bringProcess(true))
    throw Mistake(stage.interruption.isRequested() ? "interrupted"
                                                   : "the real process did not come here");
  const debugger::Reply reply = stage.engine.process.askDebugger(command);
  const bool needsPrefix = reply.isError && reply.text.find("error:") == std::string::npos;
  for (const auto line : std::views::split(
           std::string_view(reply.text).substr(0, reply.text.find_last_not_of('\n') + 1), '\n')) {
    std::string text(line.begin(), line.end());
    std::ranges::replace(text, '\t', ' ');
    say(reply.isError ? Tone::Error : Tone::Plain, "{}{}", needsPrefix ? "error: " : "", text);
  }
}

} // namespace breakpath::step
