// The program's variables, and the heap blocks that its constructors made, as `main` first finds
// them. What is left out, such as the state of libraries, can only mislead the fuzzer: each of its
// inputs is run again in a fresh process before it counts.
#pragma once

namespace breakpath::runtime {

/// Takes it. `address` lies in the program.
void takeSnapshot(const void* address);
/// Runs change few of the variables, and mostly the same, so only those are restored. The others
/// are looked at now and then.
void restoreSnapshot();
/// Looks at them now. If one has changed, the last run may have started from a wrong state.
bool findNewChanges();

} // namespace breakpath::runtime
