// Keeps what an update has changed, for reports.
#pragma once

#include "analyzer/commands/update.h"
#include "suite/suite.h"

namespace breakpath::analyzer {

/// An update that changes nothing leaves the old record, so that it makes no diff.
void recordChanges(const suite::Suite& old, const Update& update, suite::Suite& suite);

} // namespace breakpath::analyzer
