#include "interp/semantics/endless.h"

#include "interp/digest.h"
#include "interp/semantics/checks.h"

#include <bit>

namespace breakpath::interp {

void checkLoopEnds(Path& path, Frame::Loop& loop) {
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
    failFatally(path, BugKind::InfiniteLoop,
                "this loop never ends: it comes back to the very same state");
  }
}

} // namespace breakpath::interp
