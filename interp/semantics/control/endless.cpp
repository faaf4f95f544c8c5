#include "interp/semantics/control/endless.h"

#include "interp/semantics/context/checks.h"
#include "interp/semantics/memory/digest.h"

#include <algorithm>
#include <array>
#include <bit>

namespace breakpath::interp {
namespace {

bool mayHandleSignals(const ir::Program& program) {
  constexpr std::array installers{"signal", "sigaction", "__sysv_signal", "bsd_signal", "sigset"};
  return std::ranges::any_of(program.functions, [&](const ir::Function& function) {
    return std::ranges::count(installers, function.linkName) > 0;
  });
}

/// A handler cannot change what the loop holds in its own plain variables.
bool mayAwaitSignal(const ExecutionContext& path, const ir::Function& function, ir::NodeId head) {
  const auto nodes = std::span(function.nodes).subspan(head, path.state.frames.back()->pc - head);
  return mayHandleSignals(path.program) && std::ranges::any_of(nodes, [](const ir::Node& node) {
           return node.op == ir::Op::GlobalAddress || node.op == ir::Op::Load ||
                  node.op == ir::Op::Call;
         });
}

} // namespace

void checkLoopEnds(ExecutionContext& path, Frame::Loop& loop) {
  constexpr uint64_t firstLook = 256;
  constexpr uint64_t longestCycle = 8;
  constexpr uint64_t bytesPerTurn = 64;
  const uint64_t since = loop.turns - std::bit_floor(loop.turns);
  if (loop.turns < firstLook || since > longestCycle || (since > 0 && !loop.earlierState)) return;

  Digest digest(path.state);
  for (const auto& [function, calls] : *path.state.input.calls) digest.add(calls);
  if (!digest.addEverything(path, loop.turns * bytesPerTurn)) return loop.earlierState.reset();
  if (since == 0) {
    loop.earlierState = digest.finish();
  } else if (digest.finish() == loop.earlierState) {
    path.note({TraceEvent::Unexplainable});
    if (mayAwaitSignal(path, path.frame().function(), loop.head))
      path.abandon(Incompleteness::Hang, "only a signal can end this loop");
    failFatally(path, BugKind::InfiniteLoop,
                "this loop never ends: it comes back to the very same state");
  }
}

} // namespace breakpath::interp
