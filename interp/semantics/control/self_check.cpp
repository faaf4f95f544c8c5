#include "interp/semantics/control/self_check.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

constexpr unsigned checksAtEachPlace = 16;

/// The other models stand for the compiler, the runtime of C++, or our own substitutes.
bool isInGlibc(const std::string& symbol) {
  constexpr std::array others{"__builtin", "__breakpath", "__cxa", "_Unwind", "_Z"};
  return std::ranges::none_of(others, [&](const char* start) { return symbol.starts_with(start); });
}

} // namespace

void scheduleSelfCheck(const LibraryCall& call) {
  ExecutionContext& path = call.path;
  if (path.image().glibc.isChecked || !isInGlibc(call.function.linkName)) return;
  unsigned& checks = path.selfChecks()[path.frame().callCounter()];
  if (checks == checksAtEachPlace) return;
  ++checks;
  path.state.modelToCheck = &call.function;
}

void selfCheckWhere(const LibraryCall& call, Term differs) {
  if (!call.path.image().glibc.isChecked && call.path.branch(differs))
    call.path.state.modelToCheck = &call.function;
}

std::string suspectedModel(const ExecutionContext& path) {
  if (!path.state.modelToCheck) return {};
  return fmt::format(", after `{}`, whose model was not made for glibc {}",
                     path.state.modelToCheck->name, path.image().library.version);
}

} // namespace breakpath::interp
