#include "interp/native/unreadable.h"

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

void report(NativeContext& path, const ir::Function& function, std::string_view verb) {
  path.markIncomplete(
      Incompleteness::Unchecked,
      fmt::format("`{}` {} unchecked, as {}", function.name, verb, function.whyUnreadable));
}

/// Those that no breakpoint can catch are reported at once.
std::map<debugger::Address, const ir::Function*> findEntries(NativeContext& path) {
  std::map<debugger::Address, const ir::Function*> entries;
  for (ir::FunctionId id{}; id < path.program.functions.size(); ++id) {
    const ir::Function& function = path.program.functions[id];
    if (!function.isUnreadable()) continue;
    if (const auto entry = path.code.onlyEntryOf(id))
      entries.emplace(*entry, &function);
    else
      report(path, function, "may run");
  }
  return entries;
}

} // namespace

UnreadableWatch::UnreadableWatch(NativeContext& path, std::vector<debugger::Address>& breakpoints)
    : path_(path), breakpoints_(breakpoints) {
  auto& entries = path.history.unreadableEntries;
  if (!entries || path.state.replayLog.segment->number == 0) entries = findEntries(path);
  for (const auto& [entry, function] : *entries) breakpoints.push_back(entry);
  // A run does not stop where it starts.
  if (!entries->empty()) arrivedAt(path.process.registers().pc());
}

void UnreadableWatch::arrivedAt(debugger::Address pc) {
  const auto& entries = *path_.history.unreadableEntries;
  const auto entered = entries.find(pc);
  if (entered == entries.end()) return;
  report(path_, *entered->second, "ran");
  std::erase(breakpoints_, pc);
}

} // namespace breakpath::interp
