// Spreads an exploration over worker processes.
//
// When a worker is idle, the others are asked for their shallowest open path. Each report of a
// worker holds both what it has found and all that it has left. So if it dies, what it had at its
// last report goes to another, and no path is lost or counted twice.
#pragma once

#include "analyzer/exploration.h"

namespace breakpath::analyzer {

/// As explore(). It forks, so this process must have no other thread and no debugger.
void exploreInWorkers(const Exploration& exploration, suite::Suite& suite);

} // namespace breakpath::analyzer
