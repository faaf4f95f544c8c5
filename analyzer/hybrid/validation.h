// The first step of an update.
#pragma once

#include "analyzer/hybrid/hybrid_search.h"

namespace breakpath::analyzer {

/// Runs the tests of `earlier` that `isOurs` picks, with every check, and notes in `replayed` how
/// each ends. Those of bugs go first, then those of branches, so that a run which is cancelled has
/// had the likeliest. False if one has not run to its end.
bool validate(HybridSearch& search, const suite::Suite& earlier,
              const std::function<bool()>& isOurs, const std::function<bool()>& goesOn,
              std::map<std::string, suite::Outcome>& replayed);

} // namespace breakpath::analyzer
