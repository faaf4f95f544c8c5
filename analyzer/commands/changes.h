// Keeps what an update has changed, for reports.
#pragma once

#include "analyzer/commands/update.h"
#include "suite/suite.h"

namespace breakpath::analyzer {

void recordChanges(const suite::Suite& old, const Update& update, suite::Suite& suite);

} // namespace breakpath::analyzer
