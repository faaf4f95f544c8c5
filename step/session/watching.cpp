// Values that are looked at again and again: watchpoints and displays.
#include "step/session/session.h"

#include "interp/semantics/values/objects.h"
#include "step/syntax/command_error.h"

#include <algorithm>

namespace breakpath::step {
namespace {

constexpr size_t allElements = 20'000, displayedElements = 64;
constexpr size_t longestValue = 200;

/// Of a long value, the part around where it first differs from `other`.
std::string excerptOf(const std::string& value, const std::string& other) {
  if (value.size() <= longestValue) return value;
  const size_t change = std::ranges::mismatch(value, other).in1 - value.begin();
  const size_t begin = change - std::min(change, longestValue / 2);
  return fmt::format("{}{}{}", begin > 0 ? "..." : "", value.substr(begin, longestValue),
                     begin + longestValue < value.size() ? "..." : "");
}

} // namespace

void Session::addWatchpoint(const std::string& expression) {
  const Syntax syntax = parse(expression);
  Watch watch{expression};
  inspect(viewpoint(), [&](Evaluator& evaluator) {
    watch.place = evaluator.evaluate(syntax);
    const interp::Value pointer = watch.place.value;
    // The arrays of an expression, such as `stdin`, are gone after it.
    const bool isTemporary = pointer.object.kind() == interp::ObjectId::Block &&
                             !findBlock(timeline_.state(), pointer.object.number());
    if (!watch.place.isPlace || isTemporary)
      throw CommandError(fmt::format(
          "`{}` is not in the program's memory; `break LOCATION if EXPR` waits for a condition",
          expression));
    watch.place.value = {evaluator.path.evaluate(pointer), {}, pointer.object, pointer.subObject};
    watch.value = show(evaluator, watch.place, 0, allElements).text;
  });
  say(Tone::Plain, "Watchpoint {}: {} = {}", ++lastBreakpoint_, expression,
      excerptOf(*watch.value, ""));
  breakpoints_[lastBreakpoint_].watch = std::move(watch);
}

uint64_t Session::checkWatchpoints(bool reportsChanges) {
  const Interruption::Hold hold(debuggee.interruption);
  uint64_t changed = 0;
  std::vector<uint64_t> gone;
  for (auto& [number, breakpoint] : breakpoints_) {
    if (!breakpoint.watch) continue;
    Watch& watch = *breakpoint.watch;
    const std::optional<std::string> before = std::exchange(watch.value, std::nullopt);
    // Only a global is the same object in the next run.
    if (!timeline_.isRunning() && watch.place.value.object.kind() == interp::ObjectId::Global)
      continue;
    try {
      inspect(viewpoint(0), [&](Evaluator& evaluator) {
        watch.value = show(evaluator, watch.place, 0, allElements).text;
      });
    } catch (const CommandError&) {
      say(Tone::Note, "Watchpoint {} is deleted, since {} is gone.", number, watch.expression);
      gone.push_back(number);
      continue;
    }
    if (!reportsChanges || !before || before == watch.value) continue;
    ++breakpoint.hits;
    changed = number;
    say(Tone::Heading, "Watchpoint {}: {}", number, watch.expression);
    say(Tone::Plain, "  was: {}", excerptOf(*before, *watch.value));
    say(Tone::Plain, "  now: {}", excerptOf(*watch.value, *before));
  }
  for (const uint64_t number : gone) breakpoints_.erase(number);
  return changed;
}

void Session::display(const std::string& expression, const std::string& format) {
  if (expression.empty() && displays_.empty()) return say(Tone::Plain, "Nothing is displayed.");
  if (expression.empty()) return showDisplays(true);
  // Names may mean something only later, but a slip in the rest can be told now.
  timeline_.isRunning() ? void(parse(expression)) : void(tokenize(expression));
  const size_t letter = format.find_first_not_of('l');
  displays_[++lastDisplay_] = {expression, letter == format.npos ? '\0' : format[letter]};
  showDisplay(lastDisplay_, true);
}

void Session::undisplay(std::string_view numbers) {
  auto kept = numbers.empty() ? decltype(displays_){} : displays_;
  while (!numbers.empty())
    if (const uint64_t number = *parseCount(takeWord(numbers)); kept.erase(number) == 0)
      throw CommandError(fmt::format("there is no display {}", number));
  displays_ = std::move(kept);
}

void Session::showDisplays(bool saysWhyNot) {
  for (const auto& each : displays_) showDisplay(each.first, saysWhyNot);
}

void Session::showDisplay(uint64_t number, bool saysWhyNot) {
  const Display& display = displays_.at(number);
  try {
    const Syntax syntax = parse(display.expression);
    Shown shown;
    inspect(viewpoint(), [&](Evaluator& evaluator) {
      shown = show(evaluator, evaluator.evaluate(syntax), display.format, displayedElements);
    });
    say(Tone::Plain, "{}: {} = {}{}", number, display.expression, shown.text, remarkOn(shown));
  } catch (const CommandError& error) {
    if (saysWhyNot) say(Tone::Plain, "{}: {} = <{}>", number, display.expression, error.what());
  }
}

} // namespace breakpath::step
