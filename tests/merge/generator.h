// Seeded C programs with branches, bounded loops, calls, pointers, a heap, counters and flags that
// input sets, and bugs that only some of their paths have.
//
// A run of breakpath costs more to start than such a program does to explore, so one file holds
// several. The first byte of input picks one, and the rest is its input.
//
// Built with -DJUDGE, the file is its own oracle, with no breakpath in it: it reads inputs, one
// after another, and prints "LINE KIND" for each bug and "branch N" for each branch that they
// reach. With an argument it runs all inputs of two bytes instead.
#pragma once

#include <cstdint>
#include <string>

namespace breakpath::testing {

/// Program N has the seed `firstSeed + N`. The file reads `1 + inputBytes` bytes.
std::string generatePrograms(uint64_t firstSeed, unsigned count, unsigned inputBytes);

} // namespace breakpath::testing
