#include "step/session/breakpoints.h"

#include "step/session/session.h"
#include "step/syntax/command_error.h"
#include "support/size.h"

#include <fmt/core.h>

namespace breakpath::step {
namespace {

/// A name of C++ may be given without its namespaces, class and parameters.
bool goesBy(const ir::Function& function, const std::string& name) {
  const auto matches = [&](std::string_view own) {
    return own == name || own.ends_with("::" + name);
  };
  const std::string_view own = function.name;
  return matches(own) || matches(own.substr(0, own.find_first_of("(<")));
}

std::vector<ir::StatementId> startsOf(const DebugTarget& debuggee, const std::string& name,
                                      ir::FileId file) {
  std::vector<ir::StatementId> starts;
  bool isDeclared = false;
  for (const ir::Function& function : debuggee.program.functions) {
    if (!goesBy(function, name)) continue;
    isDeclared |= !debuggee.isUsers(function);
    if (!debuggee.isUsers(function) || (file != ir::none && function.place.file != file)) continue;
    ir::StatementId first = function.firstStatement + 1;
    while (first + 1 < function.endStatement && !debuggee.isLine(first)) ++first;
    starts.push_back(first);
  }
  if (!starts.empty()) return starts;
  throw CommandError(
      isDeclared ? fmt::format("`{}` is not in your sources; break at a line that calls it", name)
                 : fmt::format("there is no function `{}`{}", name,
                               file == ir::none ? "" : " in that file"));
}

} // namespace

std::vector<ir::StatementId> statementsAt(const DebugTarget& debuggee, const SourceFiles& text,
                                          const Spot& spot, ir::FileId usualFile) {
  const ir::FileId named = spot.file.empty() ? ir::none : text.find(spot.file);
  if (spot.line == 0) return startsOf(debuggee, spot.function, named);
  const ir::FileId file = named == ir::none ? usualFile : named;
  // One that starts on the line, one that goes on through it, or else the nearest below.
  const auto distanceTo = [&](const ir::Place& place) -> uint64_t {
    if (place.begin.line >= spot.line) return uint64_t{place.begin.line - spot.line} * 2;
    return place.end.line >= spot.line ? 1 : ~uint64_t{0};
  };
  std::vector<ir::StatementId> found;
  uint64_t nearest = ~uint64_t{0} - 1;
  const auto& statements = debuggee.program.statements;
  for (ir::StatementId id{}; id < statements.size(); ++id) {
    if (!debuggee.isLine(id) || statements[id].place.file != file) continue;
    const uint64_t distance = distanceTo(statements[id].place);
    if (distance > nearest) continue;
    if (distance < std::exchange(nearest, distance)) found.clear();
    if (found.empty() || statements[found.back()].function != statements[id].function)
      found.push_back(id);
  }
  if (found.empty())
    throw CommandError(
        fmt::format("{} has no code at or after line {}", text.nameOf(file), spot.line));
  // No `return` passes the closing brace, but whoever breaks there means them too.
  for (const ir::StatementId id : std::vector(found)) {
    const ir::Function& function = debuggee.program.functions[statements[id].function];
    if (id + 1 != function.endStatement || statements[id].place.begin != function.place.end)
      continue;
    for (ir::StatementId each = function.firstStatement; each < id; ++each)
      if (statements[each].mayReturn && debuggee.isLine(each)) found.push_back(each);
  }
  return found;
}

void Session::addBreakpoint(std::string_view location, bool isTemporary) {
  Spot spot = parseSpot(location);
  ir::FileId file = usualFile();
  if (spot.line == 0 && spot.function.empty()) {
    const ir::Place here = placeOf(selected_);
    spot.line = here.begin.line;
    file = here.file;
  }
  // Names are known only at the line, but a slip in the rest can be told now.
  if (!spot.condition.empty()) tokenize(spot.condition);
  Breakpoint breakpoint{statementsAt(debuggee, text_, spot, file), spot.condition, isTemporary};
  const ir::Statement& first = debuggee.program.statements[breakpoint.statements.front()];
  const size_t others = breakpoint.statements.size() - 1;
  breakpoints_[++lastBreakpoint_] = std::move(breakpoint);
  say(Tone::Plain, "Breakpoint {} at {}, in {}{}.", lastBreakpoint_, text_.nameOf(first.place),
      debuggee.program.functions[first.function].name,
      others ? " and " + counted(others, "other place") : "");
}

void Session::deleteBreakpoints(std::string_view numbers) {
  Breakpoints kept = numbers.empty() ? Breakpoints{} : breakpoints_;
  while (!numbers.empty()) {
    const uint64_t number = *parseCount(takeWord(numbers));
    if (!breakpoints_.contains(number))
      throw CommandError(fmt::format("there is no breakpoint {}", number));
    kept.erase(number);
  }
  say(Tone::Plain, "Deleted {}.", counted(breakpoints_.size() - kept.size(), "breakpoint"));
  breakpoints_ = std::move(kept);
}

void Session::listBreakpoints() {
  if (breakpoints_.empty()) say(Tone::Plain, "No breakpoints.");
  for (const auto& [number, breakpoint] : breakpoints_) {
    if (breakpoint.watch) {
      say(Tone::Plain, "{:<3} watch {}, hit {}", number, breakpoint.watch->expression,
          counted(breakpoint.hits, "time"));
      continue;
    }
    const ir::Statement& first = debuggee.program.statements[breakpoint.statements.front()];
    say(Tone::Plain, "{:<3} {}, in {}{}{}, hit {}", number, text_.nameOf(first.place),
        debuggee.program.functions[first.function].name,
        breakpoint.condition.empty() ? "" : ", if " + breakpoint.condition,
        breakpoint.isTemporary ? ", for one stop" : "", counted(breakpoint.hits, "time"));
  }
}

uint64_t Session::hitBreakpoint() {
  for (auto& [number, breakpoint] : breakpoints_) {
    if (std::ranges::count(breakpoint.statements, timeline_.visits().back().statement) == 0)
      continue;
    bool holds = true;
    try {
      if (!breakpoint.condition.empty()) {
        const Interruption::Hold hold(debuggee.interruption);
        const Syntax syntax = parse(breakpoint.condition);
        inspect(viewpoint(), [&](Evaluator& evaluator) {
          holds = evaluator.path.evaluate(evaluator.truthOf(evaluator.evaluate(syntax))) != 0;
        });
      }
    } catch (const CommandError& error) {
      say(Tone::Error, "error: in the condition of breakpoint {}: {}", number, error.what());
    }
    if (!holds) continue;
    ++breakpoint.hits;
    const uint64_t hit = number;
    if (breakpoint.isTemporary) breakpoints_.erase(hit);
    return hit;
  }
  return 0;
}

} // namespace breakpath::step
