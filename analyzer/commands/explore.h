#pragma once

#include "analyzer/exploration.h"

namespace breakpath::analyzer {

/// Explores the open subtrees of `suite`, in this process or in workers, and adds what it finds.
/// It starts again for as long as paths want more input.
void explore(Exploration exploration, suite::Suite& suite);

} // namespace breakpath::analyzer
