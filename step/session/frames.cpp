// Frames, their source, and the real process.
#include "step/session/session.h"

#include "interp/semantics/control/control.h"
#include "step/syntax/command_error.h"
#include "support/size.h"

#include <algorithm>
#include <ranges>

namespace breakpath::step {
namespace {

constexpr uint32_t linesListed = 10;

} // namespace

void Session::backtrace(uint64_t count) {
  const size_t frames = viewpoint().state.frames.size();
  for (uint64_t number = 0;
       number < std::min<uint64_t>(count, frames) && !debuggee.interruption.isRequested(); ++number)
    say(debuggee.isUsers(frame(number).function()) ? Tone::Plain : Tone::Note, "#{:<2} {}", number,
        frameText(number));
  if (frames > count) say(Tone::Note, "and {}", counted(frames - count, "more frame"));
}

void Session::selectFrame(uint64_t number) {
  const size_t frames = viewpoint().state.frames.size();
  if (number >= frames)
    throw CommandError(
        fmt::format("there is no frame {}; the outermost is {}", number, frames - 1));
  selected_ = number;
  listing_.reset();
  shownSerial_ = frame(number).serial;
  say(Tone::Heading, "#{:<2} {}", number, frameText(number));
  const ir::Place place = placeOf(number);
  screen_.print(Tone::Plain, text_.numberedLine(place.file, place.begin.line));
}

void Session::moveUp(int64_t count) {
  const int64_t outermost = std::ssize(viewpoint().state.frames) - 1;
  const uint64_t number =
      std::clamp<int64_t>(static_cast<int64_t>(selected_) + count, 0, outermost);
  if (number == selected_)
    throw CommandError(count > 0 ? "this is the outermost frame" : "this is the innermost frame");
  selectFrame(number);
}

void Session::list(std::string_view argument) {
  const auto around = [](ir::FileId file, uint32_t line) {
    const uint32_t first = std::max(line, linesListed / 2 + 1) - linesListed / 2;
    return Listing{file, first, first + linesListed};
  };
  const auto at = [&](std::string_view location) {
    const Spot spot = parseSpot(location);
    if (spot.line > 0)
      return std::pair(spot.file.empty() ? usualFile() : text_.find(spot.file), spot.line);
    const ir::StatementId first = statementsAt(debuggee, text_, spot, ir::none).front();
    const ir::Place& place =
        debuggee.program.functions[debuggee.program.statements[first].function].place;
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
    if (wanted.end <= first) throw CommandError("the last line comes before the first");
  } else if (!argument.empty() && argument != "-") {
    wanted = std::apply(around, at(argument));
  } else if (!listing_) {
    wanted = here ? around(here->file, here->begin.line)
                  : around(entryFunction().place.file, entryFunction().place.caret.line);
  } else if (argument.empty()) {
    wanted = {listing_->file, listing_->end, listing_->end + linesListed};
  } else {
    if (listing_->begin == 1)
      throw CommandError(fmt::format("this is the start of {}", text_.nameOf(listing_->file)));
    wanted = {listing_->file, std::max(listing_->begin, linesListed + 1) - linesListed,
              listing_->begin};
  }
  const size_t lines = text_.textOf(wanted.file).lineCount();
  if (wanted.begin > lines)
    throw CommandError(
        fmt::format("{} has only {}", text_.nameOf(wanted.file), counted(lines, "line")));
  wanted.end = std::min<size_t>(wanted.end, lines + 1);
  for (uint32_t line = wanted.begin; line < wanted.end; ++line) {
    const bool isHere = here && here->file == wanted.file && here->begin.line == line;
    screen_.print(isHere ? Tone::Heading : Tone::Plain,
                  text_.numberedLine(wanted.file, line, isHere ? '>' : ' '));
  }
  listing_ = wanted;
}

bool Session::bringProcess(bool isWorthManyStops) {
  bool isThere = false;
  const bool isBeforeNode = timeline_.position() == Timeline::Position::AtStatement &&
                            frame(0).node().op == ir::Op::Statement;
  inspect(viewpoint(0), [&](Evaluator& evaluator) {
    interp::ExecutionContext& path = evaluator.path;
    path.state.hotRange.reset();
    if (isBeforeNode) interp::beginStatement(path, path.frame(), path.frame().node().statement);
    isThere = debuggee.interpreter.bridge().bringProcess(path, isWorthManyStops);
  });
  return isThere;
}

void Session::askDebugger(const std::string& command) {
  if (!bringProcess(true))
    throw CommandError(debuggee.interruption.isRequested() ? "interrupted"
                                                           : "the real process did not come here");
  const debugger::Reply reply = debuggee.subject.process->askDebugger(command);
  const bool needsPrefix = reply.isError && reply.text.find("error:") == std::string::npos;
  for (const auto line : std::views::split(
           std::string_view(reply.text).substr(0, reply.text.find_last_not_of('\n') + 1), '\n')) {
    std::string text(line.begin(), line.end());
    std::ranges::replace(text, '\t', ' ');
    say(reply.isError ? Tone::Error : Tone::Plain, "{}{}", needsPrefix ? "error: " : "", text);
  }
}

} // namespace breakpath::step
