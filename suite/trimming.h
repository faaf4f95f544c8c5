// Keeps a suite small enough to commit.
#pragma once

#include "suite/suite.h"

namespace breakpath::suite {

/// The most tests besides those of bugs and those with a purpose. Nothing if there is no limit.
std::optional<uint64_t> mostTests(const RunOptions& options);

/// The tests of `earlier` come first, and only a limit that the user has named drops any of them.
/// The rest are chosen by their names, and so do not depend on the order of the search.
void trim(Suite& suite, const RunOptions& options, const Suite& earlier = {});

} // namespace breakpath::suite
