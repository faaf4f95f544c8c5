// Many guards on one counter say no more than an interval: `n + 1 != 27`, `n + 2 != 27` and
// `n + 3 != 27` hold around `n == 5` exactly while n is below 24.
#pragma once

#include "merge/summary.h"

namespace breakpath::merge {

/// Replaces the comparisons of each place that holds a constant in `state` by one interval around
/// that constant, or by a pin if there is room for no other value. The result is no weaker.
void foldIntoIntervals(Summary& summary, const interp::State& state, Vocabulary& vocabulary);

} // namespace breakpath::merge
