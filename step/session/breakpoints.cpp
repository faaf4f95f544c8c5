#include "step/session/breakpoints.h"

#include "step/syntax/command_error.h"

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

} // namespace breakpath::step
