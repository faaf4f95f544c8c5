// With no flag, all that a program takes from the world is input.
//
// Only a run shows what that is: the name of a file may be computed, and a buffer's size too. So a
// path that looks up a variable, misses a file, or could overflow a buffer with longer input says
// what it wants. The exploration then starts again with that. A wish that is not granted stays in
// the verdict as a reason why it is incomplete.
#pragma once

#include "analyzer/target/target.h"
#include "suite/options.h"
#include "suite/results.h"

namespace breakpath::analyzer {

/// Makes the clocks and the sources of randomness that the binary uses input.
void addInputFunctions(suite::RunOptions& options, const Target& target);

/// Longer input makes every path slower, so an exploration that has not ended gets only a little
/// more.
enum class Wishes : uint8_t { ForChannels, Modest, All };

/// Whether a path has asked for input that can be added.
bool wantsMoreInput(const suite::RunOptions& options, const suite::Results& results, Wishes wishes);
/// Adds it, and also the flags that name it, so that the suite keeps it. False if there is none.
bool addWantedInputs(suite::RunOptions& options, const suite::Results& results, Wishes wishes);

} // namespace breakpath::analyzer
