// Runs the program once for each turn that breakpath passes, always from the same start.
//
// Most of the cost of `fork` is in page tables and page faults. So the runs of a small program
// share the memory of one middle process, which copies its writable pages back in between. All else
// that a run changes belongs to its own process, but for the mappings: after a run that changes
// those, a new middle process takes over.
#pragma once

namespace breakpath::runtime {

/// Returns only in a child.
void serveForks();
void dieWithParent();

} // namespace breakpath::runtime
