// A process with a debugger of its own, which explores the subtrees that it is sent.
//
// It keeps its executor from one subtree to the next, and with it its merge formulas and its cache.
#pragma once

#include "analyzer/exploration.h"
#include "analyzer/parallel/messages.h"

#include <csignal>

namespace breakpath::analyzer {

/// Has a worker end its work as on Ctrl-C. It may come beside one of those, which must be the
/// first.
inline constexpr int interruptSignal = SIGUSR1;

/// Returns when it is told to stop, reaches a limit, fails, or the coordinator is gone.
void work(const Exploration& exploration, const suite::Range& range, const Line& line);

} // namespace breakpath::analyzer
