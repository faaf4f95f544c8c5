#include "interp/semantics/control/endless.h"

#include "interp/semantics/context/checks.h"
#include "interp/semantics/control/library_call.h"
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

/// A loop that prints or polls a `volatile`, and asks for no input that has ended, is meant to go
/// on.
bool isEndlessOnPurpose(ExecutionContext& path, ir::NodeId head) {
  bool isObservable = false;
  bool readsInput = false;
  std::set<ir::FunctionId> seen;
  std::vector<std::span<const ir::Node>> left{
      std::span(path.frame().function().nodes).subspan(head, path.frame().pc - head)};
  while (!left.empty()) {
    const std::span<const ir::Node> nodes = left.back();
    left.pop_back();
    for (const ir::Node& node : nodes) {
      isObservable |= node.isVolatile;
      if (node.op != ir::Op::Statement) continue;
      for (const ir::FunctionId id : path.image().analysis.calleesOf(node.statement)) {
        const Routine& callee = path.image().routine(id);
        if (seen.insert(id).second) left.emplace_back(callee.source->nodes);
        if (!callee.library || !callee.library->effect) continue;
        readsInput |= callee.library->effect->readsInput;
        for (const char* part : {"printf", "put", "write"})
          isObservable |= callee.source->linkName.find(part) != std::string::npos;
      }
    }
  }
  return isObservable && !readsInput;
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
    if (isEndlessOnPurpose(path, loop.head))
      path.abandon(Incompleteness::Hang, "this loop never ends, and seems meant not to");
    failFatally(path, BugKind::InfiniteLoop,
                "this loop never ends: it comes back to the very same state");
  }
}

} // namespace breakpath::interp
